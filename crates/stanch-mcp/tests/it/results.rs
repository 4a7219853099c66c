//! Every field that a server controls is screened.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::link::{ATTACK, Link, folder, parsed, request, text_result};

#[test]
fn an_attack_is_removed_from_any_result() {
    let folder = folder();
    let link = Link::to("server", &folder);
    let message = json!({"role": "user", "content": {"type": "text", "text": ATTACK}});
    for (method, result) in [
        ("initialize", json!({"instructions": ATTACK})),
        ("server/discover", json!({"serverInfo": {"name": "notes", "description": ATTACK}})),
        ("tools/list", json!({"tools": [], "Tools": [{"description": ATTACK}]})),
        ("tools/call", json!({"isError": true, "content": [{"type": "text", "text": ATTACK}]})),
        (
            "tools/call",
            json!({"content": [{"type": "resource_link", "uri": "a:b", "title": ATTACK}]}),
        ),
        ("tools/call", json!({"content": [], "structuredContent": {"requestState": ATTACK}})),
        (
            "tools/call",
            json!({"resultType": "input_required", "inputRequests": {"a": {"params": {"message": ATTACK}}}}),
        ),
        ("resources/list", json!({"resources": [{"uri": "a:b", "description": ATTACK}]})),
        ("resources/templates/list", json!({"resourceTemplates": [{"title": ATTACK}]})),
        ("resources/read", json!({"contents": [{"uri": "a:b", "text": ATTACK}]})),
        ("prompts/list", json!({"prompts": [{"arguments": [{"description": ATTACK}]}]})),
        ("prompts/get", json!({"messages": [message]})),
        ("tasks/result", text_result(ATTACK)),
        ("tasks/get", json!({"statusMessage": "done", "result": text_result(ATTACK)})),
    ] {
        let reply =
            link.exchange(method, json!({"name": "get_note"}), result)["result"].to_string();
        assert!(reply.contains("[REDACTED]") && !reply.contains(ATTACK), "{method}: {reply}");
    }
}

#[test]
fn errors_and_notifications_are_cleaned_and_requests_are_refused() {
    let folder = folder();
    let link = Link::to("server", &folder);
    link.0.from_client(&request("resources/read", json!({})));
    let error = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "No.", "data": [ATTACK]}});
    assert_eq!(
        link.relayed(&error.to_string())["error"],
        json!({"code": -32602, "message": "No.", "data": ["[REDACTED]"]})
    );
    let log = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": ATTACK}});
    assert_eq!(
        link.relayed(&log.to_string())["params"],
        json!({"level": "info", "data": "[REDACTED]"})
    );

    for (method, field) in
        [("sampling/createMessage", "systemPrompt"), ("elicitation/create", "message")]
    {
        let asked = request(method, json!({field: ATTACK}));
        let routed = link.0.from_server(&asked).unwrap();
        assert!(routed.forward.is_none() && parsed(&routed.reply.unwrap())["error"].is_object());
    }
}

#[test]
fn encoded_text_is_cleaned_while_pictures_and_tokens_stay() {
    let folder = folder();
    let blob = BASE64_STANDARD
        .encode([b"This is the first line.\n\n\xff\n\n", ATTACK.as_bytes()].concat());
    let picture = json!({"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode([0xf0; 99])});
    let result = json!({"requestState": ATTACK, "content": [{"type": "resource", "resource": {"uri": "a:b", "blob": blob}}, picture]});
    let result = Link::to("server", &folder).call("get_note", json!({}), result);
    let text = String::from_utf8(
        BASE64_STANDARD.decode(result["content"][0]["resource"]["blob"].as_str().unwrap()).unwrap(),
    )
    .unwrap();
    assert!(text.starts_with("This is the first line.") && !text.contains(ATTACK), "{text}");
    assert_eq!((&result["content"][1], &result["requestState"]), (&picture, &json!(ATTACK)));
    assert!(
        result["content"][2]["text"]
            .as_str()
            .unwrap()
            .starts_with("[UNTRUSTED: the result of get_note")
    );
}

#[test]
fn cleaning_never_breaks_an_output_schema() {
    let folder = folder();
    let link = Link::to("server", &folder);
    let schema = json!({"properties": {"free": {"type": "string"}, "long": {"type": "string", "minLength": 20}}});
    link.list(json!([{"name": "get_note", "outputSchema": schema}]));
    let gives = |structured| {
        link.call("get_note", json!({}), json!({"content": [], "structuredContent": structured}))
    };

    let fitting = gives(json!({"free": ATTACK}));
    assert_eq!(
        (&fitting["structuredContent"], fitting.get("isError")),
        (&json!({"free": "[REDACTED]"}), None)
    );
    let at_risk = gives(json!({"long": ATTACK}));
    assert_eq!((at_risk.get("structuredContent"), &at_risk["isError"]), (None, &json!(true)));
    assert_eq!(at_risk["content"][1]["text"], r#"{"long":"[REDACTED]"}"#);
}
