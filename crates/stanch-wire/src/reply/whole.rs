//! Calls in a complete reply object. Streams carry such objects too.

use serde_json::json;

use super::calls::Calls;
use crate::{Api, Edits, ToolCall, Unreadable, Value, json::quote};

/// The calls of one choice, with the values that hold them.
fn calls_in(api: Api, choice: Value<'_>) -> Vec<(Value<'_>, ToolCall)> {
    let read = |list: Option<_>, read: fn(Value) -> Option<ToolCall>| {
        let values = list.into_iter().flat_map(Value::one_or_many);
        values.filter_map(move |value| Some((value, read(value)?)))
    };
    match api {
        Api::Chat => ["tool_calls", "function_call"]
            .into_iter()
            .map(|key| choice.get("message").and_then(|message| message.get(key)))
            .flat_map(|list| read(list, |call| Some(ToolCall::from_chat(call))))
            .collect(),
        Api::Responses => read(choice.get("output"), ToolCall::from_responses).collect(),
        Api::Anthropic => read(choice.get("content"), ToolCall::from_anthropic).collect(),
        Api::Gemini => {
            let parts = choice.get("content").and_then(|content| content.get("parts"));
            read(parts, ToolCall::from_gemini).collect()
        }
    }
}

/// A list of replies is how Gemini streams without server-sent events.
fn choices(api: Api, replies: Value<'_>) -> Vec<Value<'_>> {
    let replies = replies.one_or_many();
    match api {
        Api::Chat => replies.flat_map(|reply| reply.list("choices")).collect(),
        Api::Gemini => replies.flat_map(|reply| reply.list("candidates")).collect(),
        Api::Responses => replies.map(|reply| reply.get("response").unwrap_or(reply)).collect(),
        Api::Anthropic => replies.map(|reply| reply.get("message").unwrap_or(reply)).collect(),
    }
}

pub(super) fn observe(api: Api, reply: Value, calls: &mut Calls) -> Result<(), Unreadable> {
    for (value, call) in choices(api, reply).into_iter().flat_map(|choice| calls_in(api, choice)) {
        let inner = value.get("functionCall").unwrap_or(value);
        if inner.get("partialArgs").or(inner.get("willContinue")).is_some() {
            return Err(Unreadable::Unsupported("a call that is streamed as `partialArgs`"));
        }
        if calls.find(&call).is_none() {
            calls.add(call, None)?;
        }
    }
    Ok(())
}

pub(super) fn rewrite(api: Api, reply: Value, calls: &Calls) -> Option<String> {
    let mut edits = Edits::new(reply);
    edit(api, reply, calls, &mut edits);
    edits.apply()
}

/// Puts a notice in place of each held call.
pub(super) fn edit<'a>(api: Api, reply: Value<'a>, calls: &Calls, edits: &mut Edits<'a>) {
    for choice in choices(api, reply) {
        let made = calls_in(api, choice);
        let held: Vec<_> = (made.iter())
            .filter_map(|(value, call)| Some((*value, call, calls.find(call)?.notice()?)))
            .collect();
        for &(value, call, notice) in &held {
            match api {
                Api::Chat => {}
                Api::Responses => edits.replace(value, responses_message(call, notice)),
                Api::Anthropic => edits.replace(value, json!({"type": "text", "text": notice})),
                Api::Gemini => {
                    let mut part = json!({"text": notice});
                    if let Some(signature) = value.get("thoughtSignature") {
                        part["thoughtSignature"] = signature.to_text().into();
                    }
                    edits.replace(value, part);
                }
            }
        }
        if let Some(message) = choice.get("message").filter(|_| api == Api::Chat) {
            let values: Vec<_> = held.iter().map(|held| held.0).collect();
            remove_chat_calls(edits, message, &values, held.iter().map(|held| held.2));
        }
        if !held.is_empty() && held.len() == made.len() {
            end_turn(edits, choice);
        }
    }
}

/// Takes `held` out of a Chat Completions message or delta, and adds `notices` to its text.
pub(super) fn remove_chat_calls<'a, 'n>(
    edits: &mut Edits<'a>,
    message: Value<'a>,
    held: &[Value<'a>],
    notices: impl Iterator<Item = &'n str>,
) {
    if held.is_empty() {
        return;
    }
    let mut content = message.text("content").into_owned();
    for notice in notices {
        content.extend([if content.is_empty() { "" } else { "\n\n" }, notice]);
    }
    let is_emptied = |value: Value<'a>| {
        value.one_or_many().next().is_some() && value.one_or_many().all(|call| held.contains(&call))
    };
    // The text takes the place of an emptied list, so that the commas stay right.
    match message.members().find(|(_, value)| is_emptied(*value)) {
        Some((key, list)) if message.get_all("content").next().is_none() => {
            edits.replace(key, quote("content"));
            edits.replace(list, quote(&content));
            edits.remove(message, |value| value != list && is_emptied(value));
        }
        _ => {
            edits.set(message, "content", quote(&content));
            edits.remove(message, is_emptied);
        }
    }
    if let Some(list) = message.get("tool_calls").filter(|list| !is_emptied(*list)) {
        edits.remove(list, |call| held.contains(&call));
    }
}

/// Changes a stop reason that promises calls to one that ends the turn.
pub(super) fn end_turn(edits: &mut Edits, holder: Value) {
    for reason in [holder.get("finish_reason"), holder.get("stop_reason")].into_iter().flatten() {
        match &*reason.to_text() {
            "tool_calls" | "function_call" => edits.replace(reason, quote("stop")),
            "tool_use" => edits.replace(reason, quote("end_turn")),
            _ => {}
        }
    }
}

/// The Responses output item that stands in for a held call.
pub(super) fn responses_message(call: &ToolCall, notice: &str) -> serde_json::Value {
    json!({
        "type": "message",
        "id": format!("msg_held_{}", call.id),
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": notice, "annotations": []}],
    })
}
