//! Tool calls, which look the same in a reply and in the history of later requests.

use crate::Value;

/// A tool call that the client is asked to run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ToolCall {
    /// Empty where the API gives none.
    pub id: String,
    pub name: String,
    /// Usually a JSON object. Free-form tools take any text, and models make mistakes.
    pub arguments: String,
}

impl ToolCall {
    /// An element of a Chat Completions `tool_calls`, a fragment of one, or a `function_call`.
    pub fn from_chat(call: Value) -> Self {
        let function = call.get("function").or(call.get("custom")).unwrap_or(call);
        Self::new(
            &call.text("id"),
            &function.text("name"),
            function,
            &["arguments", "input", "args"],
        )
    }

    /// A call in the shape of any of the APIs, or a bare name and arguments.
    pub fn from_any(call: Value) -> Self {
        let typed = Self::from_responses(call).or(Self::from_anthropic(call));
        typed.or(Self::from_gemini(call)).unwrap_or_else(|| Self::from_chat(call))
    }

    pub(crate) fn from_responses(item: Value) -> Option<Self> {
        let kind = item.text("type");
        let name = match &*kind {
            "function_call" | "custom_tool_call" | "mcp_approval_request" => item.text("name"),
            "shell_call" | "local_shell_call" => "shell".into(),
            "apply_patch_call" => "apply_patch".into(),
            "computer_call" => "computer".into(),
            _ => return None,
        };
        let id = item.get("call_id").map_or_else(|| item.text("id"), Value::to_text);
        Some(Self::new(&id, &name, item, &["arguments", "input", "action", "actions", "operation"]))
    }

    pub(crate) fn from_anthropic(block: Value) -> Option<Self> {
        (block.text("type") == "tool_use")
            .then(|| Self::new(&block.text("id"), &block.text("name"), block, &["input"]))
    }

    pub(crate) fn from_gemini(part: Value) -> Option<Self> {
        let call = part.get("functionCall")?;
        Some(Self::new(&call.text("id"), &call.text("name"), call, &["args"]))
    }

    fn new(id: &str, name: &str, holder: Value, argument_keys: &[&'static str]) -> Self {
        let arguments = argument_keys.iter().find_map(|key| holder.get(key));
        let arguments = arguments.map(Value::to_text).unwrap_or_default().into_owned();
        Self { id: id.into(), name: name.into(), arguments }
    }

    /// The arguments as a value: text that is not JSON becomes a string, and none an empty object.
    pub fn parsed_arguments(&self) -> serde_json::Value {
        match self.arguments.trim() {
            "" => serde_json::json!({}),
            text => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        }
    }
}
