//! Strings, values and errors, between Python and Rust.

use std::{borrow::Cow, io, ops::Deref, str::FromStr};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::de::{DeserializeOwned, value::BytesDeserializer};
use serde_json::Value;
use strum::VariantNames;

/// A Python string. A lone surrogate reads as one U+FFFD, so that offsets still line up.
pub struct Text<'a>(Cow<'a, str>);

impl<'a> Text<'a> {
    pub fn of(object: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        let Ok(string) = object.cast::<PyString>() else {
            let kind = object.get_type().name()?;
            return Err(PyTypeError::new_err(format!("expected a str, not {kind}")));
        };
        if let Ok(text) = string.to_str() {
            return Ok(Self(text.into()));
        }
        let bytes = string.call_method1("encode", ("utf-8", "surrogatepass"))?;
        let bytes =
            BytesDeserializer::<serde_json::Error>::new(bytes.cast::<PyBytes>()?.as_bytes());
        Ok(Self(stanch::report::lossy_string(bytes).map_err(value_error)?.into()))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The variant called `name`. `what` names the argument in the error.
pub fn variant<T: FromStr + VariantNames>(what: &str, name: &str) -> PyResult<T> {
    name.parse().map_err(|_| {
        value_error(format!("invalid {what} {name:?}: expected one of {}", T::VARIANTS.join(", ")))
    })
}

/// Any object as JSON. One that JSON has no form for becomes its `str()`, which is what a model would read.
pub fn to_json(object: &Bound<'_, PyAny>) -> PyResult<Value> {
    nested_json(object, 0)
}

fn nested_json(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    if depth > stanch_wire::MAX_DEPTH {
        let limit = stanch_wire::MAX_DEPTH;
        return Err(value_error(format!("the value is nested more than {limit} levels deep")));
    }
    if object.is_none() {
        Ok(Value::Null)
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Ok(number.value().into())
    } else if object.is_instance_of::<PyInt>()
        && let Ok(number) = object.extract::<i64>()
    {
        Ok(number.into())
    } else if let Ok(members) = object.cast::<PyDict>() {
        // A copy, since `str()` of a member can run code that changes the original.
        let members = members.copy()?.into_iter();
        members.map(|(key, value)| Ok((shown(&key)?, nested_json(&value, depth + 1)?))).collect()
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        object.try_iter()?.map(|element| nested_json(&element?, depth + 1)).collect()
    } else {
        shown(object).map(Value::String)
    }
}

fn shown(object: &Bound<'_, PyAny>) -> PyResult<String> {
    // `str()` of an enum member that is a string gives its name, not its value.
    let is_string = object.is_instance_of::<PyString>();
    let string = if is_string { object.clone() } else { object.str()?.into_any() };
    Ok(Text::of(&string)?.0.into_owned())
}

pub fn from_python<T: DeserializeOwned>(object: &Bound<'_, PyAny>) -> PyResult<T> {
    serde_json::from_value(to_json(object)?).map_err(value_error)
}

pub fn to_python<'py>(
    py: Python<'py>,
    value: &impl serde::Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    let json = serde_json::to_string(value).map_err(value_error)?;
    py.import("json")?.call_method1("loads", (json,))
}

pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// An `OSError` for a file that cannot be read, and otherwise a `ValueError`.
pub fn exception(error: stanch::Error) -> PyErr {
    match &error {
        stanch::Error::Read { cause, .. } => io::Error::new(cause.kind(), error.to_string()).into(),
        _ => value_error(error),
    }
}
