//! The steps of solving a server's puzzle. Every refusal is a `ValueError`.

use pyo3::prelude::*;
use stanch::challenge::{self, Attempt};

use crate::convert::{Text, to_python, value_error};
use crate::firewall::Firewall;

#[pyfunction]
pub fn validate_challenge<'py>(
    firewall: &Firewall,
    text: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, text) = (text.py(), Text::of(text)?);
    to_python(py, &py.detach(|| challenge::validate(&firewall.0, &text)))
}

/// The puzzle that a solver may be given.
#[pyfunction]
pub fn admit_challenge(firewall: &Firewall, text: &Bound<'_, PyAny>) -> PyResult<String> {
    let (py, text) = (text.py(), Text::of(text)?);
    Ok(py.detach(|| Attempt::begin(&firewall.0, &text)).map_err(value_error)?.prompt)
}

#[pyfunction]
pub fn extract_answer(reply: &Bound<'_, PyAny>, max_length: usize) -> PyResult<String> {
    challenge::extract_answer(&Text::of(reply)?, max_length).map_err(value_error)
}
