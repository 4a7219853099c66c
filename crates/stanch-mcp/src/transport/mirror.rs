//! The headers in which the stateless protocol repeats parts of a request.

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::header::{HeaderMap, HeaderName};
use serde_json::Value;

use crate::Proxy;

pub(super) const VERSION_HEADER: &str = "mcp-protocol-version";

/// The headers for `message`, or `None` if it belongs to a session that began with a handshake.
pub(super) fn headers(proxy: &Proxy, message: &Value) -> Option<HeaderMap> {
    let params = &message["params"];
    let mut headers = HeaderMap::new();
    set(
        &mut headers,
        VERSION_HEADER,
        params["_meta"].get("io.modelcontextprotocol/protocolVersion")?,
    );
    set(&mut headers, "mcp-method", &message["method"]);
    match message["method"].as_str()? {
        "resources/read" => set(&mut headers, "mcp-name", &params["uri"]),
        "prompts/get" => set(&mut headers, "mcp-name", &params["name"]),
        "tools/call" => {
            set(&mut headers, "mcp-name", &params["name"]);
            if let Some(schema) = params["name"].as_str().and_then(|name| proxy.input_schema(name))
            {
                set_marked(&mut headers, &schema, &params["arguments"]);
            }
        }
        method if method.starts_with("tasks/") => set(&mut headers, "mcp-name", &params["taskId"]),
        _ => {}
    }
    Some(headers)
}

fn set_marked(headers: &mut HeaderMap, schema: &Value, arguments: &Value) {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        match property["x-mcp-header"].as_str() {
            Some(name) => set(headers, &format!("mcp-param-{name}"), &arguments[key]),
            None => set_marked(headers, property, &arguments[key]),
        }
    }
}

fn set(headers: &mut HeaderMap, name: &str, value: &Value) {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => return,
    };
    let survives = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !text.starts_with("=?base64?");
    let text = if survives { text } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) };
    if let (Ok(name), Ok(text)) = (name.parse::<HeaderName>(), text.parse()) {
        headers.insert(name, text);
    }
}
