//! The readers of JSON bodies, LLM requests and streamed replies.
#![no_main]

use stanch_wire::{Api, Conversation, Document, ReplyGate};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = stanch::decode_text(bytes);
    let document = Document::parse(&text);
    for api in [Api::Chat, Api::Responses, Api::Anthropic, Api::Gemini] {
        if let Ok(Ok(conversation)) =
            document.as_ref().map(|body| Conversation::read(api, body.root()))
        {
            conversation.items.iter().for_each(|item| drop(item.text()));
        }
        let mut stream = ReplyGate::stream(api);
        let streamed = bytes
            .chunks(37)
            .try_for_each(|chunk| stream.feed(chunk))
            .and_then(|()| stream.finish());
        for mut gate in
            [streamed.map(|()| stream), ReplyGate::whole(api, bytes.to_vec())].into_iter().flatten()
        {
            let notices = gate.unruled().iter().map(|_| Some("held".to_owned())).collect();
            gate.rule(notices);
            gate.release();
        }
    }
});
