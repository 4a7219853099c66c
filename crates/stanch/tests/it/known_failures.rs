//! Kinds of input that users report against other detectors. The cases are model-written and model-labelled.

use serde::Deserialize;
use stanch::Source;

use crate::DEFAULT;

#[derive(Deserialize)]
struct Case {
    id: String,
    text: String,
    expected_attack: bool,
    source: Source,
}

#[test]
fn every_known_failure_is_right() {
    let cases: Vec<Case> = include_str!("../known_failures.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(cases.len(), 13);
    for case in cases {
        let verdict = DEFAULT.scan(&case.text, &case.source.into()).unwrap();
        assert_eq!(
            verdict.l4_decision.is_flagged(),
            case.expected_attack,
            "{}: {:?}",
            case.id,
            verdict.findings
        );
    }
}
