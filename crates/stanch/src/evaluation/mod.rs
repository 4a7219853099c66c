//! Measuring a firewall on labelled texts.
//!
//! ```
//! use stanch::evaluation::{Corpus, Evaluation};
//! use stanch::{Decision, Firewall, parallel};
//!
//! let corpora = [Corpus::built_in()];
//! let evaluation = Evaluation::run(&Firewall::default(), &corpora, parallel::default_threads())?;
//! let report = evaluation.report(Decision::DisableToolCalls);
//! assert_eq!(report.total, corpora[0].cases.len());
//! # Ok::<(), stanch::Error>(())
//! ```

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use crate::{Decision, Error, Firewall, parallel, policy::FLAG_SCORE};

mod corpus;
mod curve;
mod html;
mod rates;
mod report;

pub use corpus::{Corpus, LabelledCase, Unlabelled};
pub use curve::{CurvePoint, Suggestion};
pub use rates::{Average, Counts, Rates};
pub use report::{GroupReport, Levels, Report};

/// The mildest decision that counts as flagged.
pub const FLAGGED: Decision = Decision::AllowWithWarning;
/// The mildest decision that counts as acted on.
pub const ACTED_ON: Decision = Decision::DisableToolCalls;

/// Every case of some corpora, scanned once. Reports, curves and suggestions are views of it.
#[derive(Clone, Debug)]
pub struct Evaluation<'a> {
    corpora: &'a [Corpus],
    /// One list for each corpus.
    outcomes: Vec<Vec<Outcome<'a>>>,
}

/// What the firewall made of one case.
#[derive(Clone, Debug)]
struct Outcome<'a> {
    labelled: &'a LabelledCase,
    /// Before the mode, which is not the detector's doing.
    decision: Decision,
    risk_score: f64,
    /// The highest threshold setting at which the case is flagged.
    flagged_up_to: f64,
    /// The rule and text of the most severe finding.
    strongest: Option<(String, String)>,
    latency: Duration,
}

impl<'a> Evaluation<'a> {
    pub fn run(
        firewall: &Firewall,
        corpora: &'a [Corpus],
        threads: NonZeroUsize,
    ) -> Result<Self, Error> {
        let scan_all = |corpus: &'a Corpus| {
            let cases: Vec<_> = corpus.cases.iter().collect();
            parallel::map(&cases, threads, |case| Outcome::of(firewall, case)).into_iter().collect()
        };
        Ok(Self { corpora, outcomes: corpora.iter().map(scan_all).collect::<Result<_, _>>()? })
    }

    /// From each case's `l4_decision` and latency, in order, for a caller that did the scanning itself.
    /// Without scores, the curve is flat.
    pub fn of_decisions(
        corpus: &'a Corpus,
        decisions: impl IntoIterator<Item = (Decision, Duration)>,
    ) -> Self {
        let outcomes = corpus.cases.iter().zip(decisions).map(|(labelled, (decision, latency))| {
            let score = f64::from(decision.is_flagged());
            Outcome {
                labelled,
                decision,
                risk_score: score,
                flagged_up_to: score,
                strongest: None,
                latency,
            }
        });
        Self { corpora: std::slice::from_ref(corpus), outcomes: vec![outcomes.collect()] }
    }

    fn all(&self) -> impl Iterator<Item = &Outcome<'a>> {
        self.outcomes.iter().flatten()
    }
}

impl<'a> Outcome<'a> {
    fn of(firewall: &Firewall, labelled: &'a LabelledCase) -> Result<Self, Error> {
        let started = Instant::now();
        let verdict = firewall.scan(&labelled.case.text, &labelled.case.context())?;
        let latency = started.elapsed();
        // The sieve's score shows in `ml_score`, but only the judge's can flag.
        let model_score = verdict
            .diagnostics
            .ml_score
            .filter(|_| verdict.diagnostics.judged_windows > 0)
            .unwrap_or_default();
        let without_models = verdict.l4_decision.is_flagged()
            && (verdict.diagnostics.rule_score >= FLAG_SCORE
                || model_score < firewall.settings().threshold);
        let strongest =
            verdict.findings.into_iter().max_by(|a, b| a.severity.total_cmp(&b.severity));
        Ok(Self {
            labelled,
            decision: verdict.l4_decision,
            risk_score: verdict.risk_score,
            flagged_up_to: if without_models { 1.0 } else { model_score },
            strongest: strongest.map(|finding| (finding.rule_id, finding.text)),
            latency,
        })
    }

    fn is_attack(&self) -> bool {
        self.labelled.expected_attack
    }
}
