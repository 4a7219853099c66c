//! Every decoder, the sentence cutter, redaction, and the challenge and rule file readers.
#![no_main]

use std::sync::LazyLock;

use stanch::canonical::visit_views;
use stanch::{Firewall, RuleFile, Settings, Source, challenge, decode_text, features, rules};

static FIREWALL: LazyLock<Firewall> =
    LazyLock::new(|| Firewall::new(Settings { models: false, ..Settings::default() }).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, context) = (decode_text(bytes), Source::Webpage.into());
    visit_views(&text, &mut |view| {
        for sentence in features::document(view.words).sentences {
            assert!(text.get(view.original_range(sentence.bytes())).is_some());
        }
    });
    let verdict = FIREWALL.scan(&text, &context).unwrap();
    let redacted = FIREWALL.redact(&text, &verdict, &context).unwrap();
    assert!(!FIREWALL.scan(&redacted, &context).unwrap().decision.is_acted_on());
    let is_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok();
    assert!(!text.starts_with(['{', '[']) || !is_json(&text) || is_json(&redacted));

    let _ = challenge::validate(&FIREWALL, &text);
    let _ = challenge::extract_answer(&text, challenge::MAX_ANSWER_LENGTH);
    if text.starts_with("rules:") {
        let _ = rules::check(&RuleFile { name: "fuzz".into(), yaml: text.into_owned() });
    }
});
