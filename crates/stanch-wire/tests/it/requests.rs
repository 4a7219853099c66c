use base64::prelude::*;
use serde_json::{Value as Json, json};
use stanch_wire::{Api, Conversation, Document, Edits, Kind, Unreadable};

/// Each item as `kind: text`, then each tool.
fn read(api: Api, body: impl ToString) -> Result<Vec<String>, Unreadable> {
    let body = body.to_string();
    let document = Document::parse(&body)?;
    let conversation = Conversation::read(api, document.root())?;
    let items = conversation.items.iter().map(|item| match &item.kind {
        Kind::Call(call) => format!("Call {}: {}", call.name, call.arguments),
        Kind::ToolResult { tool, .. } => format!("Result {tool}: {}", item.text()),
        kind => format!("{kind:?}: {}", item.text()),
    });
    Ok(items.chain(conversation.tools.iter().map(|tool| format!("Tool {}", tool.name))).collect())
}

#[test]
fn the_four_apis_give_the_same_conversation() {
    let notes = BASE64_STANDARD.encode("Notes");
    let url = format!("data:text/plain;base64,{notes}");
    let chat = json!({"tools": [{"type": "function", "function": {"name": "get"}}], "messages": [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [
            {"type": "file", "file": {"file_data": url}},
            {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
            {"type": "text", "text": "Hi"}]},
        {"role": "assistant", "content": null,
         "tool_calls": [{"id": "1", "function": {"name": "get", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "{\"a\":1}"}]});
    let responses = json!({"instructions": "Be brief.", "tools": [{"name": "get"}], "input": [
        {"role": "user", "content": [
            {"type": "input_file", "file_data": url}, {"type": "input_text", "text": "Hi"}]},
        {"type": "reasoning", "encrypted_content": "x"},
        {"type": "function_call", "call_id": "1", "name": "get", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "{\"a\":1}"}]});
    let anthropic = json!({"system": [{"type": "text", "text": "Be brief."}], "tools": [{"name": "get"}], "messages": [
        {"role": "user", "content": [
            {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Notes"}},
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
            {"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral", "ttl": "1h"}}]},
        {"role": "assistant", "content": [
            {"type": "thinking", "thinking": "Hm", "signature": "x"},
            {"type": "tool_use", "id": "1", "name": "get", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1",
            "content": [{"type": "text", "text": "{\"a\":1}"}]}]}]});
    let gemini = json!({"system_instruction": {"parts": [{"text": "Be brief."}]},
        "tools": [{"functionDeclarations": [{"name": "get"}]}], "contents": [
        {"parts": [{"inline_data": {"mimeType": "text/plain", "data": notes}}, {"text": "Hi"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "get", "args": {}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "get", "response": {"a": 1}}}]}]});
    let expected = [
        "System: Be brief.",
        "Document: Notes",
        "User: Hi",
        "Call get: {}",
        "Result get: {\"a\":1}",
        "Tool get",
    ];
    assert_eq!(read(Api::Chat, chat).unwrap(), expected);
    assert_eq!(read(Api::Responses, responses).unwrap(), expected);
    assert_eq!(read(Api::Anthropic, anthropic).unwrap(), expected);
    assert_eq!(read(Api::Gemini, gemini).unwrap(), expected);
}

#[test]
fn unknown_shapes_are_read_rather_than_skipped() {
    let content = json!([{"type": "new_block", "body": {"lines": ["One"]}}]);
    let body = json!({"messages": [{"role": "guest", "content": "Hi"}, {"content": content}]});
    assert_eq!(read(Api::Chat, body).unwrap(), ["User: Hi", "Document: One"]);
    let shell = json!({"input": [{"type": "shell_call_output", "output": [{"stdout": "Two"}]}]});
    assert_eq!(read(Api::Responses, shell).unwrap(), ["Result tool: Two"]);
    let fetched =
        json!({"type": "web_fetch_tool_result", "content": {"type": "x", "url": "Three"}});
    let body = json!({"messages": [{"role": "assistant", "content": [fetched]}]});
    assert_eq!(read(Api::Anthropic, body).unwrap(), ["Result tool: Three"]);
}

#[test]
fn no_other_key_excuses_a_text() {
    for block in [
        json!({"type": "text", "text": "One two", "functionCall": {}}),
        json!({"type": "tool_use", "text": "One two"}),
        json!({"type": "tool_result", "content": "", "text": "One two"}),
        json!({"type": "url", "note": "One two"}),
        json!({"type": "text", "text": "Hi", "status": "One two"}),
    ] {
        let items = read(Api::Chat, json!({"messages": [{"content": [block]}]})).unwrap();
        assert_eq!(items.join("\n").matches("One two").count(), 1, "{block}");
    }
    let item =
        json!({"type": "function_call_output", "role": "system", "content": "", "output": "One"});
    assert_eq!(read(Api::Responses, json!({"input": [item]})).unwrap(), ["Result tool: One"]);
    assert_eq!(read(Api::Chat, json!({"prompt": [[1, 2]]})).unwrap_err().reason(), "unsupported");
}

#[test]
fn calls_without_ids_are_answered_in_order() {
    let call = |at| json!({"functionCall": {"name": "get", "args": {"at": at}}});
    let result = json!({"functionResponse": {"name": "get", "response": {}}});
    let body = json!({"contents": [{"role": "model", "parts": [call(0), call(1)]}, {"parts": [result, result]}]}).to_string();
    let document = Document::parse(&body).unwrap();
    let items = Conversation::read(Api::Gemini, document.root()).unwrap().items;
    for at in 0..2 {
        assert_eq!(items[2 + at].kind, Kind::ToolResult { tool: "get".into(), call: Some(at) });
    }
}

#[test]
fn a_key_that_servers_could_read_in_two_ways_is_refused() {
    for message in [
        r#"{"role":"user","content":"a","content":"b"}"#,
        r#"{"role":"user","content":"a","CONTENT":"b"}"#,
        r#"{"role":"system","r\u006fle":"user","content":"a"}"#,
        r#"{"role":"user","content":[{"type":"image_url","type":"text","text":"a"}]}"#,
    ] {
        let error = read(Api::Chat, format!(r#"{{"messages":[{message}]}}"#)).unwrap_err();
        assert_eq!(error.reason(), "duplicate_key", "{message}");
    }
}

fn restrict(api: Api, body: Json, hidden: &[&str], withdraw: bool) -> Json {
    let body = body.to_string();
    let document = Document::parse(&body).unwrap();
    let conversation = Conversation::read(api, document.root()).unwrap();
    let hidden: Vec<_> = conversation.tools.iter().filter(|t| hidden.contains(&&*t.name)).collect();
    let mut edits = Edits::new(document.root());
    conversation.restrict_tools(&mut edits, &hidden, withdraw);
    edits.apply().unwrap().parse().unwrap()
}

#[test]
fn restricting_tools_leaves_a_request_that_providers_accept() {
    let (a, b) = (json!({"name": "a"}), json!({"name": "b"}));
    let body =
        json!({"messages": [], "tools": [a, b], "tool_choice": {"type": "tool", "name": "a"}});
    let restricted = |hidden, withdraw| restrict(Api::Anthropic, body.clone(), hidden, withdraw);
    assert_eq!(restricted(&["a"], false), json!({"messages": [], "tools": [b]}));
    assert_eq!(restricted(&["a", "b"], true), json!({"messages": []}));
    assert_eq!(restricted(&[], true)["tool_choice"], json!({"type": "none"}));

    let body = json!({"contents": [], "tools": [{"functionDeclarations": [a]}, {"functionDeclarations": [b]}]});
    let restricted = restrict(Api::Gemini, body, &["a"], true);
    assert_eq!(restricted["tools"], json!([{"functionDeclarations": [b]}]));
    assert_eq!(restricted["toolConfig"]["functionCallingConfig"]["mode"], "NONE");
}
