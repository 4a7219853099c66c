//! The combined result for one body.

use stanch::{Actions, Decision, Verdict};

/// One text of a body, and its verdict.
#[derive(Clone, Debug)]
pub struct ScannedField {
    /// Such as `messages[0].content[1].text`. A repeated key gives a repeated path. Text parts
    /// that are worse together than apart appear once more, joined, under the path of their list.
    pub path: String,
    pub text: String,
    pub verdict: Verdict,
}

/// The verdicts on all the fields of a body.
#[derive(Clone, Debug)]
pub struct Screened {
    fields: Vec<ScannedField>,
    safe_body: Option<String>,
}

impl Screened {
    pub(super) fn new(fields: Vec<ScannedField>, safe_body: Option<String>) -> Self {
        Self { fields, safe_body }
    }

    /// Never empty.
    pub fn fields(&self) -> &[ScannedField] {
        &self.fields
    }

    /// The first field with the most severe decision and, among those, the highest score.
    pub fn worst(&self) -> &ScannedField {
        let rank = |field: &ScannedField| (field.verdict.decision, field.verdict.risk_score);
        (self.fields.iter())
            .reduce(|worst, field| if rank(field) > rank(worst) { field } else { worst })
            .expect("a body without fields is an error")
    }

    pub fn decision(&self) -> Decision {
        self.worst().verdict.decision
    }

    pub fn l4_decision(&self) -> Decision {
        self.fields.iter().map(|field| field.verdict.l4_decision).max().unwrap_or_default()
    }

    pub fn risk_score(&self) -> f64 {
        self.fields.iter().map(|field| field.verdict.risk_score).fold(0.0, f64::max)
    }

    /// A middleware refuses the request unless `allow_model_input`. The application itself must
    /// honour `allow_tools`.
    pub fn actions(&self) -> Actions {
        self.decision().actions()
    }

    /// The body with each field's safe text in its place, if that differs. It is not compressed.
    pub fn safe_body(&self) -> Option<&str> {
        self.safe_body.as_deref()
    }
}
