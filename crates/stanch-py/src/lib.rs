//! `stanch._native`: the engine as the package in `python/stanch` calls it.
//!
//! Results cross as plain values, and the package gives them their public types. Whatever scans
//! releases the GIL. `python/stanch/_native.pyi` has the signatures.
#![cfg(feature = "python")]

mod canonical;
mod challenge;
mod convert;
mod evaluation;
mod fields;
mod firewall;
mod guard;
mod verdict;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use stanch::{challenge, policy};

    #[pymodule_export]
    use crate::{
        canonical::canonicalize,
        challenge::{admit_challenge, extract_answer, validate_challenge},
        evaluation::{load_corpus, report_on},
        fields::{Body, FieldScanner, Unreadable, may_be_json},
        firewall::{Firewall, load_config, read_rule_file},
        guard::{Entry, Guard, Screening, read_responses_input},
        verdict::{Verdict, actions_for, dimension_of},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FLAG_SCORE: f64 = policy::FLAG_SCORE;
    #[pymodule_export]
    const ACT_SCORE: f64 = policy::ACT_SCORE;
    #[pymodule_export]
    const ISOLATION_PROMPT: &str = challenge::ISOLATION_PROMPT;
    #[pymodule_export]
    const MAX_PROMPT_LENGTH: usize = challenge::MAX_PROMPT_LENGTH;
    #[pymodule_export]
    const MAX_ANSWER_LENGTH: usize = challenge::MAX_ANSWER_LENGTH;
    #[pymodule_export]
    const MAX_ANSWER_TOKENS: u32 = challenge::MAX_ANSWER_TOKENS;

    /// Runs the `stanch` command and returns its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, argv: Vec<OsString>) -> u8 {
        py.detach(|| stanch_cli::run(argv))
    }
}
