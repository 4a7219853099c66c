//! What the ASGI middleware does to a request's body.

use std::collections::BTreeMap;

use pyo3::{exceptions::PyValueError, prelude::*};
use serde::Deserialize;
use stanch::{Context, Source, Trust};
use stanch_wire::body;
use stanch_wire::fields::{self, FieldOptions, ScreenError, Unscannable};

use crate::convert::{exception, from_python, value_error};
use crate::firewall::{Circumstances, Firewall, detached_in_context};
use crate::verdict::Verdict;

pyo3::create_exception!(
    stanch._native,
    Unreadable,
    PyValueError,
    "A body was not scanned. The arguments are the reason, and the status to refuse it with or None."
);

/// The middleware's options. One that is `None` keeps its default.
#[derive(Deserialize)]
struct Options {
    scan_fields: Option<Vec<String>>,
    max_body_size: Option<usize>,
    max_fields: Option<usize>,
    source: Source,
    field_sources: Option<BTreeMap<String, Source>>,
    field_trust: Option<BTreeMap<String, Trust>>,
    role_sources: Option<BTreeMap<String, Source>>,
    unscannable_action: String,
}

/// The text of a body.
#[pyclass(frozen, module = "stanch._native")]
pub struct Body {
    #[pyo3(get)]
    text: String,
}

/// A path, a text and its verdict.
type Field = (String, String, Verdict);

#[pyclass(frozen, module = "stanch._native")]
pub struct FieldScanner(fields::FieldScanner);

#[pymethods]
impl FieldScanner {
    #[new]
    fn new(options: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (given, default): (Options, _) = (from_python(options)?, FieldOptions::default());
        let unscannable = match &*given.unscannable_action {
            "allow" => Unscannable::Allow,
            "block_suspect" => Unscannable::BlockSuspect,
            "block" => Unscannable::Block,
            _ => {
                return Err(value_error(
                    "unscannable_action must be allow, block_suspect or block",
                ));
            }
        };
        let options = FieldOptions {
            scan_fields: given.scan_fields.unwrap_or(default.scan_fields),
            max_body_size: given.max_body_size.unwrap_or(default.max_body_size),
            max_fields: given.max_fields.unwrap_or(default.max_fields),
            source: given.source,
            field_sources: given.field_sources.unwrap_or_default(),
            field_trust: given.field_trust.unwrap_or_default(),
            role_sources: given.role_sources.unwrap_or_default(),
            unscannable,
        };
        fields::FieldScanner::new(options).map(Self).map_err(exception)
    }

    /// Raises unless a body of at least `size` bytes, of which `may_be_json` has said this, is worth reading on.
    fn admit(&self, size: usize, may_be_json: bool) -> PyResult<()> {
        let limit = self.0.options().max_body_size;
        if !may_be_json {
            Err(self.unreadable(stanch_wire::Unreadable::NotJson))
        } else if size > limit {
            Err(self.unreadable(stanch_wire::Unreadable::BodyTooLarge(limit)))
        } else {
            Ok(())
        }
    }

    fn decode(&self, py: Python<'_>, bytes: &[u8], content_encoding: &str) -> PyResult<Body> {
        let limit = self.0.options().max_body_size;
        let text = py.detach(|| body::decode(bytes, content_encoding, limit).map(String::from));
        text.map(|text| Body { text }).map_err(|cause| self.unreadable(cause))
    }

    /// Whether the body has anything to scan.
    fn has_fields(&self, py: Python<'_>, firewall: &Firewall, body: &Body) -> PyResult<bool> {
        // With room for no field, the first one ends the search before any scan.
        let options = FieldOptions { max_fields: 0, ..self.0.options().clone() };
        let finder = fields::FieldScanner::new(options).map_err(exception)?;
        let found = py.detach(|| finder.screen(&firewall.0, &body.text, &Context::default()));
        Ok(matches!(found, Err(ScreenError::Unreadable(stanch_wire::Unreadable::TooManyFields(_)))))
    }

    /// Every field, and the body to forward if it differs.
    fn screen(
        &self,
        py: Python<'_>,
        firewall: &Firewall,
        body: &Body,
        circumstances: Option<Circumstances>,
    ) -> PyResult<(Vec<Field>, Option<String>)> {
        let screen = |context: &Context| self.0.screen(&firewall.0, &body.text, context);
        let screened = detached_in_context(py, Source::default(), circumstances.as_ref(), screen)?
            .map_err(|error| match error {
                ScreenError::Unreadable(cause) => self.unreadable(cause),
                ScreenError::Scan(error) => exception(error),
            })?;
        let fields = screened.fields().iter().cloned();
        let fields = fields.map(|field| (field.path, field.text, Verdict(field.verdict)));
        Ok((fields.collect(), screened.safe_body().map(str::to_owned)))
    }
}

impl FieldScanner {
    fn unreadable(&self, cause: stanch_wire::Unreadable) -> PyErr {
        let refusal = self.0.options().unscannable.refuses(&cause).then(|| cause.status());
        // promptlint has one name for every body that is not JSON.
        let reason = match cause {
            stanch_wire::Unreadable::NotJson => "malformed_json",
            _ => cause.reason(),
        };
        Unreadable::new_err((reason, refusal))
    }
}

#[pyfunction]
pub fn may_be_json(content_type: &str, content_encoding: &str, start: &[u8]) -> Option<bool> {
    body::may_be_json(content_type, content_encoding, start)
}
