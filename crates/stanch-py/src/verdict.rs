//! A verdict, kept in Rust until Python asks for its details.

use pyo3::prelude::*;
use stanch::{Decision, Dimension, report::VerdictReport};

use crate::convert::{Text, to_python, variant};

#[pyclass(frozen, module = "stanch._native")]
pub struct Verdict(pub stanch::Verdict);

#[pymethods]
impl Verdict {
    /// The decision, the decision before the mode, the risk score, the mode and the source.
    fn outline(&self) -> (&'static str, &'static str, f64, &'static str, &'static str) {
        let stanch::Verdict { decision, l4_decision, risk_score, mode, source, .. } = self.0;
        (decision.into(), l4_decision.into(), risk_score, mode.into(), source.into())
    }

    fn safe_text(&self) -> Option<&str> {
        self.0.safe_text.as_deref()
    }

    fn has_findings(&self) -> bool {
        !self.0.findings.is_empty()
    }

    fn ml_score(&self) -> Option<f64> {
        self.0.diagnostics.ml_score
    }

    /// The score of the rules before and after quoting, and the signals behind it.
    fn scoring<'py>(&self, py: Python<'py>) -> PyResult<(f64, f64, Bound<'py, PyAny>)> {
        let found = &self.0.diagnostics;
        Ok((found.rule_score_before_quoting, found.rule_score, to_python(py, &self.0.signals)?))
    }

    /// The verdict's JSON, without its safe text. `text` is what was scanned.
    fn report<'py>(&self, text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let report = VerdictReport::new(&Text::of(text)?, &self.0);
        to_python(text.py(), &VerdictReport { safe_text: None, ..report })
    }

    /// This verdict once the caller's own classifier has scored the text. It can only add a warning.
    fn classified(&self, score: f64, threshold: f64) -> Self {
        let mut verdict = self.0.clone();
        verdict.diagnostics.ml_score = Some(score);
        if score >= threshold || score.is_nan() {
            verdict.l4_decision = verdict.l4_decision.max(Decision::AllowWithWarning);
            verdict.decision = verdict.mode.apply(verdict.l4_decision);
        }
        Self(verdict)
    }
}

#[pyfunction]
pub fn actions_for<'py>(py: Python<'py>, decision: &str) -> PyResult<Bound<'py, PyAny>> {
    to_python(py, &variant::<Decision>("decision", decision)?.actions())
}

#[pyfunction]
pub fn dimension_of(category: &str) -> &'static str {
    Dimension::from_category(category).into()
}
