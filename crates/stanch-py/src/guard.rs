//! The action guard. Python keeps a conversation as a list of entries.

use pyo3::{prelude::*, types::PyString};
use serde::Deserialize;
use serde_json::{Value, json};
use stanch_guard::{Call, Delivery, Ledger, Output, Ruling, Tool};
use stanch_wire::{Api, Conversation, Document, Item, Kind, ToolCall};

use crate::convert::{Text, exception, from_python, to_json, to_python, value_error};
use crate::firewall::Firewall;

/// The fields of the package's `ToolCall`.
#[derive(Deserialize)]
struct CallFields {
    name: String,
    arguments: Value,
    description: String,
    schema: Value,
    workspace: Option<String>,
}

impl CallFields {
    fn with_call<R>(self, work: impl FnOnce(Call) -> R) -> R {
        let is_described = !self.description.is_empty() || !self.schema.is_null();
        let tool = is_described.then(|| Tool::new(self.description, self.schema));
        let arguments = match self.arguments {
            Value::String(arguments) => {
                ToolCall { arguments, ..ToolCall::default() }.parsed_arguments()
            }
            parsed => parsed,
        };
        let call = Call::new(&self.name, &arguments);
        work(call.with_tool(tool.as_ref()).in_workspace(self.workspace.as_deref()))
    }
}

#[pyclass(frozen, module = "stanch._native")]
pub struct Guard(stanch_guard::Guard);

#[pymethods]
impl Guard {
    #[new]
    fn new(
        firewall: &Firewall,
        config: &Bound<'_, PyAny>,
        protected: Vec<String>,
    ) -> PyResult<Self> {
        let guard = stanch_guard::Guard::new(firewall.0.clone(), from_python(config)?);
        Ok(Self(protected.into_iter().fold(guard, stanch_guard::Guard::protecting)))
    }

    fn screen(&self, call: &Bound<'_, PyAny>, output: &Bound<'_, PyAny>) -> PyResult<Screening> {
        let (py, call): (_, CallFields) = (call.py(), from_python(call)?);
        let screen = |output| py.detach(|| call.with_call(|call| self.0.screen(call, output)));
        let (text, value);
        let output = if output.is_instance_of::<PyString>() {
            text = Text::of(output)?;
            Output::Text(&text)
        } else {
            value = to_json(output)?;
            Output::Json(&value)
        };
        screen(output).map(Screening).map_err(exception)
    }

    /// The fields of the package's `Hold`, or `None` if the call passes.
    fn check<'py>(
        &self,
        entries: Vec<PyRef<'py, Entry>>,
        call: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, call): (_, CallFields) = (call.py(), from_python(call)?);
        let ledger: Ledger = entries.iter().map(|entry| entry.0.clone()).collect();
        let ruling = py.detach(|| call.with_call(|call| self.0.check(&ledger, call)));
        let (hold, enforced) = match ruling.map_err(exception)? {
            Ruling::Pass => return Ok(None),
            Ruling::Hold(hold) => (hold, true),
            Ruling::WouldHold(hold) => (hold, false),
        };
        let fields = json!({
            "id": hold.id,
            "tool": hold.tool,
            "kind": hold.kind,
            "reason": hold.reason,
            "notice": hold.notice(),
            "enforced": enforced,
        });
        to_python(py, &fields).map(Some)
    }
}

#[pyclass(frozen, module = "stanch._native")]
pub struct Screening(stanch_guard::Screening);

fn delivery(cleaned: bool) -> Delivery {
    if cleaned { Delivery::Cleaned } else { Delivery::Unchanged }
}

#[pymethods]
impl Screening {
    /// The decision before the mode, the risk score and the kinds of finding.
    fn outline(&self) -> (&'static str, f64, Vec<String>) {
        (self.0.decision.into(), self.0.risk_score, self.0.categories.clone())
    }

    /// The output without its injected passages, or `None` if none was removed.
    fn cleaned<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        match self.0.cleaned_text() {
            Some(text) => Ok(Some(PyString::new(py, text).into_any())),
            None => self.0.cleaned_json().map(|value| to_python(py, value)).transpose(),
        }
    }

    fn notice(&self, cleaned: bool) -> Option<String> {
        self.0.notice(delivery(cleaned))
    }

    fn entry(&self, cleaned: bool) -> Entry {
        Entry(self.0.entry(delivery(cleaned)))
    }
}

/// One event of a conversation.
#[pyclass(frozen, module = "stanch._native")]
pub struct Entry(stanch_guard::Entry);

#[pymethods]
impl Entry {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        stanch_guard::Entry::from_bytes(bytes).map(Self).map_err(exception)
    }

    fn __bytes__(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    #[staticmethod]
    fn user(text: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(stanch_guard::Entry::user(&Text::of(text)?)))
    }

    #[staticmethod]
    fn operator(text: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(stanch_guard::Entry::operator(&Text::of(text)?)))
    }

    #[staticmethod]
    fn approval(id: &str) -> Self {
        let mut ledger = Ledger::default();
        ledger.approve(id);
        Self(ledger.entries()[0].clone())
    }

    #[staticmethod]
    fn unscreened() -> Self {
        Self(stanch_guard::Entry::unscreened())
    }
}

/// Who spoke and what they said, then for a result its call's id, tool and arguments.
type Turn = (&'static str, String, String, String, String);

/// What a model reads in a list of Responses API input items, apart from its own words.
#[pyfunction]
pub fn read_responses_input(items: &Bound<'_, PyAny>) -> PyResult<Vec<Turn>> {
    let request = json!({"input": to_json(items)?}).to_string();
    let document = Document::parse(&request).map_err(value_error)?;
    let conversation = Conversation::read(Api::Responses, document.root()).map_err(value_error)?;
    let turn = |item: &Item| {
        let named = |name: &str| ToolCall { name: name.to_owned(), ..ToolCall::default() };
        let (speaker, call) = match &item.kind {
            Kind::Assistant | Kind::Call(_) => return None,
            Kind::System => ("operator", ToolCall::default()),
            Kind::User => ("user", ToolCall::default()),
            Kind::Document => ("tool", named("document")),
            Kind::ToolResult { tool, call } => match call.map(|at| &conversation.items[at].kind) {
                Some(Kind::Call(call)) => ("tool", call.clone()),
                _ => ("tool", named(tool)),
            },
        };
        Some((speaker, item.text().into_owned(), call.id, call.name, call.arguments))
    };
    Ok(conversation.items.iter().filter_map(turn).collect())
}
