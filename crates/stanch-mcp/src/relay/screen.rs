//! Screens the body of a server's message. Every string and key in it is read, so a field that a
//! later revision of the protocol adds is covered too.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use stanch::Source;
use stanch_guard::{Call, Delivery, Output};

use super::{Proxy, locked, opaque, output_schema::still_fits};

/// A body that differs from the one that came.
pub(super) struct Rewritten {
    pub body: Value,
    pub had_removal: bool,
}

impl Proxy {
    /// `body` is a result or an error for a request with `method` and `params`, or else the
    /// parameters of the server's own `method`.
    pub(super) fn screen(
        &self,
        method: &str,
        params: &Value,
        mut body: Value,
    ) -> Result<Option<Rewritten>> {
        let packing = opaque::unpack(&mut body);
        let screen = |call: Call| self.guard.screen_from(source(method), call, Output::Json(&body));
        let screening = match method {
            "tools/call" => self.with_call(params, screen),
            _ => screen(Call::new(method, params)),
        }?;
        if screening.is_flagged() || is_content(method) {
            locked(&self.history).record(&screening)?;
        }
        let Some(notice) = screening.notice(Delivery::Cleaned) else { return Ok(None) };

        let mut safe = screening.cleaned_json().unwrap_or(&body).clone();
        ensure!(safe.is_object(), "{notice}");
        packing.repack(&mut safe);
        // With tasks, a tool's result lies one level down.
        let place = ["", "/result"]
            .into_iter()
            .find(|place| safe.pointer(&format!("{place}/content")).is_some_and(Value::is_array));
        match place.and_then(|place| body.pointer(place).zip(safe.pointer_mut(place))) {
            Some((original, result)) => self.mend_tool_result(params, original, result, &notice),
            None if !screening.is_cleaned() => return Ok(None),
            None => {}
        }
        Ok(Some(Rewritten { body: safe, had_removal: screening.is_cleaned() }))
    }

    /// Adds the notice, and turns the result into a failure if cleaning may have broken its schema.
    fn mend_tool_result(&self, params: &Value, original: &Value, result: &mut Value, notice: &str) {
        let known = params["name"].as_str().and_then(|name| locked(&self.catalog).get(name));
        let schema = known.as_ref().map_or(&Value::Bool(false), |known| &known.output_schema);
        let mut added = vec![notice.to_owned()];
        if !still_fits(schema, &original["structuredContent"], &result["structuredContent"]) {
            let structured =
                result.as_object_mut().and_then(|fields| fields.remove("structuredContent"));
            added.extend(structured.map(|content| content.to_string()));
            result["isError"] = true.into();
        }
        if let Some(content) = result["content"].as_array_mut() {
            content.extend(added.into_iter().map(|text| json!({"type": "text", "text": text})));
        }
    }
}

/// Prompts and sampling requests give orders by design, and definitions describe; results do neither.
fn source(method: &str) -> Source {
    match method {
        "prompts/get" | "sampling/createMessage" | "elicitation/create" => Source::UserDirect,
        "initialize" | "server/discover" => Source::ToolDescription,
        _ if method.ends_with("/list") => Source::ToolDescription,
        _ => Source::ToolOutput,
    }
}

/// Whether a model reads this message as data that could steer it.
fn is_content(method: &str) -> bool {
    matches!(
        method,
        "tools/call"
            | "resources/read"
            | "prompts/get"
            | "tasks/get"
            | "tasks/result"
            | "notifications/tasks"
    )
}
