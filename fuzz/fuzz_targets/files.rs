//! The readers of rule files, config, corpora, batch lines, puzzles and their answers.
#![no_main]

use stanch::evaluation::{Corpus, Unlabelled};
use stanch::{RuleFile, challenge, config::Config, decode_text, report::Case, rules};
use stanch_fuzz::FIREWALL;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = decode_text(bytes);
    let _ = rules::check(&RuleFile { name: "rules.yaml".into(), yaml: text.to_string() });
    let _ = Config::parse("stanch.toml".as_ref(), text.to_string());
    for name in ["corpus.json", "corpus.jsonl"] {
        let _ = Corpus::parse(name, &text, Unlabelled::Refuse);
    }
    let _ = Case::parse(&text);
    let _ = challenge::validate(&FIREWALL, &text);
    let _ = challenge::extract_answer(&text, challenge::MAX_ANSWER_LENGTH);
});
