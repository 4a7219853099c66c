use proptest::prelude::*;
use serde_json::{Value as Json, json};
use stanch_wire::{Api, ReplyGate};

const APIS: [Api; 4] = [Api::Chat, Api::Responses, Api::Anthropic, Api::Gemini];
const NAMES: [&str; 2] = ["send", "look"];

fn arguments(name: &str) -> String {
    json!({"to": format!("{name}-é")}).to_string()
}

/// A text, then the calls `send` and `look`.
fn whole(api: Api) -> Json {
    let calls = NAMES.map(|name| {
        let (text, object) = (arguments(name), arguments(name).parse::<Json>().unwrap());
        match api {
            Api::Chat => json!({"id": name, "function": {"name": name, "arguments": text}}),
            Api::Responses => {
                json!({"type": "function_call", "call_id": "c", "name": name, "arguments": text})
            }
            Api::Anthropic => {
                json!({"type": "tool_use", "id": name, "name": name, "input": object})
            }
            Api::Gemini => json!({"functionCall": {"name": name, "args": object}}),
        }
    });
    let blocks = json!([{"type": "text", "text": "Hello"}, calls[0], calls[1]]);
    match api {
        Api::Chat => {
            json!({"choices": [{"finish_reason": "tool_calls", "message": {"content": "Hello", "tool_calls": calls}}]})
        }
        Api::Responses => json!({"output": blocks}),
        Api::Anthropic => json!({"content": blocks, "stop_reason": "tool_use"}),
        Api::Gemini => {
            json!({"candidates": [{"content": {"parts": blocks}, "finishReason": "STOP"}]})
        }
    }
}

fn stream(api: Api) -> String {
    let chunk = |delta| json!({"choices": [{"index": 0, "delta": delta}]});
    let mut events = vec![json!({"text": "Hello"})];
    for (index, name) in NAMES.into_iter().enumerate() {
        let text = arguments(name);
        let pieces = [&text[..4], &text[4..]];
        match api {
            Api::Chat => {
                let call = |call| chunk(json!({"tool_calls": [call]}));
                events.push(call(json!({"index": index, "id": name, "function": {"name": name}})));
                events.extend(
                    pieces.map(|piece| {
                        call(json!({"index": index, "function": {"arguments": piece}}))
                    }),
                );
            }
            Api::Anthropic => {
                let block = json!({"type": "tool_use", "id": name, "name": name, "input": {}});
                events.push(
                    json!({"type": "content_block_start", "index": index, "content_block": block}),
                );
                events.push(json!({"type": "ping"}));
                events.extend(pieces.map(|piece| json!({"type": "content_block_delta", "index": index, "delta": {"partial_json": piece}})));
                events.push(json!({"type": "content_block_stop", "index": index}));
            }
            Api::Responses => {
                let added = json!({"type": "function_call", "call_id": "c", "name": name});
                events.push(json!({"type": "response.output_item.added", "output_index": index, "item": added}));
                events.extend(pieces.map(|piece| json!({"type": "response.function_call_arguments.delta", "output_index": index, "delta": piece})));
                events.push(json!({"type": "response.output_item.done", "output_index": index, "item": whole(api)["output"][index + 1]}));
            }
            Api::Gemini => {}
        }
    }
    events.push(match api {
        Api::Chat => json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]}),
        Api::Anthropic => json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
        Api::Responses => json!({"type": "response.completed", "response": whole(api)}),
        Api::Gemini => whole(api),
    });
    let events = events.into_iter().enumerate().map(|(sequence, mut event)| {
        if api == Api::Responses {
            event["sequence_number"] = sequence.into();
        }
        format!(": note\r\ndata: {event}\r\n\r\n")
    });
    events.collect::<String>() + "data: [DONE]\n\n"
}

fn release(gate: &mut ReplyGate, held: &[&str]) -> Vec<u8> {
    let rulings = gate.unruled().into_iter().map(|call| {
        assert_eq!(call.arguments, arguments(&call.name));
        held.contains(&&*call.name).then(|| "Held".to_owned())
    });
    gate.rule(rulings.collect());
    gate.release()
}

fn relay(api: Api, stream: &str, chunk_size: usize, held: &[&str]) -> String {
    let mut gate = ReplyGate::stream(api);
    let mut sent = Vec::new();
    for chunk in stream.as_bytes().chunks(chunk_size) {
        gate.feed(chunk).unwrap();
        sent.extend(release(&mut gate, held));
    }
    gate.finish().unwrap();
    sent.extend(release(&mut gate, held));
    String::from_utf8(sent).unwrap()
}

fn events(stream: &str) -> Vec<Json> {
    let data = stream.lines().filter_map(|line| line.strip_prefix("data: "));
    data.filter(|data| *data != "[DONE]").map(|data| data.parse().unwrap()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

    #[test]
    fn how_a_stream_is_cut_changes_nothing(chunk_size in 1..300usize) {
        for api in APIS {
            let stream = stream(api);
            prop_assert_eq!(&relay(api, &stream, chunk_size, &[]), &stream);
            let held = relay(api, &stream, chunk_size, &["send"]);
            prop_assert_eq!(held, relay(api, &stream, stream.len(), &["send"]));
        }
    }
}

#[test]
fn a_held_call_leaves_no_trace_and_the_other_stays() {
    for api in APIS {
        let whole = |held| {
            let mut gate = ReplyGate::whole(api, whole(api).to_string().into()).unwrap();
            assert!(gate.release().is_empty());
            serde_json::from_slice::<Json>(&release(&mut gate, held)).unwrap().to_string()
        };
        let streamed = |held| Json::from(events(&relay(api, &stream(api), 7, held))).to_string();
        for sent in [whole(&["send"]), streamed(&["send"])] {
            assert!(!sent.contains("send") && sent.contains("look-é"), "{sent}");
            assert!(sent.contains("Hello") && sent.contains("Held"), "{sent}");
            assert!(!sent.contains("\"stop\"") && !sent.contains("end_turn"), "{sent}");
        }
        for sent in [whole(&NAMES), streamed(&NAMES)] {
            assert!(!sent.contains("tool_") && !sent.contains("function"), "{sent}");
        }
    }
}

#[test]
fn indexes_and_sequence_numbers_have_no_gap() {
    assert!(!relay(Api::Chat, &stream(Api::Chat), 50, &["send"]).contains("\"index\":1"));
    let sent = events(&relay(Api::Responses, &stream(Api::Responses), 50, &["send"]));
    assert!(sent.iter().enumerate().all(|(at, event)| event["sequence_number"] == at));
}

#[test]
fn text_passes_at_once_and_a_call_only_when_whole() {
    for api in APIS {
        let stream = stream(api);
        let mut gate = ReplyGate::stream(api);
        gate.feed(&stream.as_bytes()[..stream.find("send-").unwrap()]).unwrap();
        let sent = String::from_utf8(release(&mut gate, &[])).unwrap();
        assert_eq!(events(&sent).len(), 1, "{sent}");
    }
}

#[test]
fn a_reply_that_cannot_be_read_is_an_error() {
    assert!(ReplyGate::stream(Api::Chat).feed(b"data: {\"choices\": NaN}\n\n").is_err());
    assert!(ReplyGate::whole(Api::Chat, br#"{"choices":[],"choices":[]}"#.into()).is_err());
}
