//! Where each API keeps its messages, calls and results.

use super::{Conversation, Kind, Part};
use crate::{ToolCall, Unreadable, Value};

/// Who speaks in a message. A role that we do not know is screened like the user's.
fn speaker(message: Value) -> Kind {
    match &*message.text("role") {
        "system" | "developer" => Kind::System,
        "assistant" | "model" => Kind::Assistant,
        _ => Kind::User,
    }
}

impl<'a> Conversation<'a> {
    pub(super) fn read_chat(&mut self) -> Result<(), Unreadable> {
        let (messages, prompt) = (self.request.get("messages"), self.request.get("prompt"));
        if messages.is_some() || prompt.is_none() {
            self.read_messages(messages)?;
        }
        if prompt.into_iter().flat_map(Value::one_or_many).any(|text| !text.raw().starts_with('"'))
        {
            return Err(Unreadable::Unsupported("a prompt of token ids"));
        }
        let documents = self.parts_of(self.request.get("documents"));
        self.push(Kind::Document, documents);
        self.read_content(Kind::User, prompt.into_iter().chain(self.request.get("suffix")));
        Ok(())
    }

    pub(super) fn read_anthropic(&mut self) -> Result<(), Unreadable> {
        self.read_content(Kind::System, self.request.get("system"));
        self.read_messages(self.request.get("messages"))
    }

    /// Reads Chat Completions or Anthropic messages. Gateways accept a mix of the two.
    pub(super) fn read_messages(&mut self, messages: Option<Value<'a>>) -> Result<(), Unreadable> {
        let messages = messages
            .filter(|list| list.is_array() && list.elements().all(Value::is_object))
            .ok_or(Unreadable::MissingField("messages"))?;
        for (index, message) in messages.elements().enumerate() {
            self.message = index;
            let role = message.text("role").to_ascii_lowercase();
            if matches!(&*role, "tool" | "function" | "ipython") {
                let parts = self.parts_of(message.get("content"));
                self.push_result(&message.text("tool_call_id"), &message.text("name"), parts);
                continue;
            }
            self.read_content(speaker(message), message.get("content"));
            for call in message.list("tool_calls").chain(message.get("function_call")) {
                self.push_call(ToolCall::from_chat(call));
            }
        }
        Ok(())
    }

    pub(super) fn read_responses(&mut self) -> Result<(), Unreadable> {
        let request = self.request;
        self.partial =
            request.get("previous_response_id").or(request.get("conversation")).is_some();
        if !self.partial && request.get("input").or(request.get("prompt")).is_none() {
            return Err(Unreadable::MissingField("input"));
        }
        self.read_content(Kind::System, request.get("instructions"));
        let variables = request.get("prompt").and_then(|prompt| prompt.get("variables"));
        let variables = variables.into_iter().flat_map(Value::members).map(|(_, value)| value);
        self.read_content(Kind::User, variables);
        for (index, item) in request.list("input").enumerate() {
            self.message = index;
            self.read_responses_item(item);
        }
        Ok(())
    }

    fn read_responses_item(&mut self, item: Value<'a>) {
        if let Some(call) = ToolCall::from_responses(item) {
            return self.push_call(call);
        }
        match &*item.text("type") {
            _ if !item.is_object() => self.read_content(Kind::User, [item]),
            "" | "message" if item.get("content").is_some() => {
                self.read_content(speaker(item), item.get("content"));
            }
            "" if item.members().count() == 1 && item.get("id").is_some() => self.partial = true,
            "item_reference" | "compaction" => self.partial = true,
            "reasoning" => {}
            "additional_tools" | "tool_search_output" | "mcp_list_tools" => {
                self.read_tool_list(item.get("tools"));
            }
            "input_text" => self.read_content(Kind::User, [item]),
            // Every other item is what some tool gave back.
            _ => {
                let parts = self.parts_of(item.get("output").or(Some(item)));
                self.push_result(&item.text("call_id"), &item.text("name"), parts);
            }
        }
    }

    pub(super) fn read_gemini(&mut self) -> Result<(), Unreadable> {
        let request = self.request;
        self.partial = request.get("cachedContent").is_some();
        let contents = request.get("contents").ok_or(Unreadable::MissingField("contents"))?;
        let system = request.get("systemInstruction");
        self.read_content(Kind::System, system.map(|system| system.get("parts").unwrap_or(system)));
        for (index, content) in contents.one_or_many().enumerate() {
            self.message = index;
            self.read_content(speaker(content), [content.get("parts").unwrap_or(content)]);
        }
        Ok(())
    }

    /// Reads one message's blocks. Its text blocks make one item, since the model reads them as one.
    fn read_content(&mut self, speaker: Kind, content: impl IntoIterator<Item = Value<'a>>) {
        let mut spoken = Vec::new();
        for block in content.into_iter().flat_map(Value::one_or_many) {
            let kind = block.text("type");
            // A lenient server reads a block's text, whatever else the block claims to be.
            let text = block.get("text");
            spoken.extend(self.parts_of(text));
            if let Some(call) = ToolCall::from_anthropic(block).or(ToolCall::from_gemini(block)) {
                self.push_call(call);
            } else if let Some(result) = block.get("functionResponse") {
                let mut parts = Vec::from_iter(result.get("response").map(Part::json));
                parts.extend(self.parts_of(result.get("parts")));
                self.push_result(&result.text("id"), &result.text("name"), parts);
            } else if kind.ends_with("tool_result") || block.get("codeExecutionResult").is_some() {
                let parts = self.parts_of(block.get("content").or(text.is_none().then_some(block)));
                self.push_result(&block.text("tool_use_id"), "", parts);
            } else if !block.is_object() {
                spoken.extend(self.parts_of(Some(block)));
            } else if speaker == Kind::User {
                let parts = self.parts_beside(block, text);
                self.push(Kind::Document, parts);
            }
        }
        self.push(speaker, spoken);
    }
}
