//! JSON-RPC: ids, batches and messages that parsers could read in two ways.

use serde_json::{Value, json};

use crate::link::{ATTACK, Link, folder, parsed, request, text_result};

#[test]
fn clean_messages_keep_their_bytes() {
    let folder = folder();
    let session = Link::to("server", &folder).0;
    let call =
        r#" {"method":"tools/call", "id":"\u0061","params":{"name":"get_time"},"jsonrpc":"2.0"}"#;
    let reply =
        r#"{"id":"a","result":{"z":1e2,"content":[{"text":"caf\u00e9 \ud83d"}]},"jsonrpc":"2.0"} "#;
    assert_eq!(session.from_client(call).forward.unwrap(), call);
    assert_eq!(session.from_server(reply).unwrap().forward.unwrap(), reply);
}

#[test]
fn a_reply_to_no_request_is_dropped() {
    let folder = folder();
    let link = Link::to("server", &folder);
    link.0.from_client(&request("tools/list", json!({})));
    let reply = |id: Value| {
        link.relayed(&json!({"jsonrpc": "2.0", "id": id, "result": {"tools": []}}).to_string())
    };
    for id in [json!(2), json!("1"), json!(1.0), Value::Null, json!([1])] {
        assert_eq!(reply(id), Value::Null);
    }
    assert!(reply(json!(1)).is_object() && reply(json!(1)).is_null());
}

#[test]
fn an_ambiguous_message_becomes_an_error() {
    let folder = folder();
    let link = Link::to("server", &folder);
    let poisoned = text_result(ATTACK);
    for rest in [
        format!(r#""result":{poisoned},"result":{{}}"#),
        format!(r#""result":{{}},"Result":{poisoned}"#),
        format!(r#""error":{{}},"result":{poisoned}"#),
        format!(r#""result":{{"text":"{ATTACK}","text":""}}"#),
    ] {
        link.0.from_client(&request("tools/call", json!({"name": "get_time"})));
        let reply = link.relayed(&format!(r#"{{"jsonrpc":"2.0","id":1,{rest}}}"#));
        assert!(
            reply["id"] == 1 && reply["error"]["code"] == -31000 && reply.get("result").is_none(),
            "{rest}: {reply}"
        );
    }
    let two_names =
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"send","name":"get"}}"#;
    assert!(link.0.from_client(two_names).forward.is_none());
}

#[test]
fn each_message_of_a_batch_is_handled_on_its_own() {
    let folder = folder();
    let link = Link::to("server", &folder);
    let call = |id, text| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "echo", "arguments": {"text": text}}});
    let batch = json!([call(1, "a"), call(2, ATTACK), call(3, "c")]).to_string();
    let routed = link.0.from_client(&batch);
    assert_eq!(parsed(&routed.forward.unwrap()), json!([call(1, "a"), call(3, "c")]));
    assert_eq!(parsed(&routed.reply.unwrap())[0]["result"]["isError"], true);

    let reply = |id, text| json!({"jsonrpc": "2.0", "id": id, "result": text_result(text)});
    let replies = link.relayed(&json!([reply(3, ATTACK), reply(1, "a")]).to_string());
    assert_eq!(
        (&replies[0]["result"]["content"][0]["text"], &replies[1]),
        (&json!("[REDACTED]"), &reply(1, "a"))
    );
}
