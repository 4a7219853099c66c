//! Every decoder, the sentence cutter, the tokenizer, quoting and redaction.
#![no_main]

use stanch::canonical::visit_views;
use stanch::{Source, decode_text, features};
use stanch_fuzz::{FIREWALL, is_json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, context) = (decode_text(bytes), Source::Webpage.into());
    visit_views(&text, &mut |view| {
        for sentence in features::document(view.words).sentences {
            assert!(text.get(view.original_range(sentence.bytes())).is_some());
        }
    });
    let verdict = FIREWALL.scan(&text, &context).unwrap();
    for finding in &verdict.findings {
        assert_eq!(text[finding.range.clone()], finding.text);
        assert!(text.get(finding.passage.clone()).is_some());
    }
    let redacted = FIREWALL.redact(&text, &verdict, &context).unwrap();
    for safe in verdict.safe_text.iter().chain([&redacted]) {
        assert!(!FIREWALL.scan(safe, &context).unwrap().decision.is_acted_on());
    }
    assert!(!text.starts_with(['{', '[']) || !is_json(&text) || is_json(&redacted));
});
