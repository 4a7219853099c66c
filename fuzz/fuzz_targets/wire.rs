//! The readers and editors of JSON bodies, LLM requests and streamed replies.
#![no_main]

use stanch_fuzz::{FIREWALL, is_json};
use stanch_wire::fields::{FieldOptions, FieldScanner};
use stanch_wire::{Api, Conversation, Document, Edits, ReplyGate, body};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = stanch::decode_text(bytes);
    for encoding in ["gzip", "deflate", "zstd"] {
        let _ = body::decode(bytes, encoding, 1 << 16);
    }
    let document = Document::parse(&text);
    if let Ok(document) = &document {
        edit(document);
        let scanner = FieldScanner::new(FieldOptions::default()).unwrap();
        if let Ok(screened) = scanner.screen(&FIREWALL, &text, &Default::default()) {
            assert!(screened.safe_body().is_none_or(is_json));
        }
    }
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

/// Removing any of the children leaves JSON.
fn edit(document: &Document) {
    let root = document.root();
    let _ = root.to_tree();
    let mut edits = Edits::new(root);
    edits.remove(root, |child| child.raw().len().is_multiple_of(2));
    assert!(edits.apply().is_none_or(|json| is_json(&json)));
}
