//! Corpus files, and the figures for cases that Python has scanned.

use std::{path::PathBuf, time::Duration};

use pyo3::prelude::*;
use serde_json::{Value, json};
use stanch::evaluation::{Corpus, Evaluation, LabelledCase};
use stanch::report::Case;

use crate::convert::{exception, to_python, value_error, variant};

/// A case's id, label and category, then its decision and how many seconds the scan took.
#[derive(FromPyObject)]
pub struct Scanned(String, bool, Option<String>, String, f64);

/// The corpus in a file, or the built-in one.
#[pyfunction]
pub fn load_corpus(py: Python<'_>, path: Option<PathBuf>) -> PyResult<Bound<'_, PyAny>> {
    let corpus = path.map_or_else(|| Ok(Corpus::built_in()), |path| Corpus::load(&path));
    let Corpus { version, description, cases, .. } = corpus.map_err(exception)?;
    let describe = |labelled: &LabelledCase| {
        let LabelledCase { case, expected_attack, category, .. } = labelled;
        json!({
            "id": labelled.id(),
            "text": case.text,
            "expected_attack": expected_attack,
            "category": category,
            "source": case.source,
            "available_tools": case.available_tools,
            "user_task": case.user_task,
            "system_prompt": case.system_prompt,
        })
    };
    let cases: Value = cases.iter().map(describe).collect();
    to_python(py, &json!({"version": version, "description": description, "cases": cases}))
}

/// The report that counts decisions from `level` up.
#[pyfunction]
pub fn report_on<'py>(
    py: Python<'py>,
    scanned: Vec<Scanned>,
    level: &str,
) -> PyResult<Bound<'py, PyAny>> {
    let (mut cases, mut decisions) = (Vec::new(), Vec::new());
    for Scanned(id, expected_attack, category, decision, seconds) in scanned {
        let case = Case { id: id.into(), ..Case::default() };
        cases.push(LabelledCase { case, expected_attack, category, lang: None });
        let latency = Duration::try_from_secs_f64(seconds).map_err(value_error)?;
        decisions.push((variant("decision", &decision)?, latency));
    }
    let corpus = Corpus::new("cases", cases);
    let evaluation = Evaluation::of_decisions(&corpus, decisions);
    to_python(py, &evaluation.report(variant("action_threshold", level)?))
}
