use serde_json::{Value, json};

use crate::sandbox::{ATTACK, Sandbox, column, json_lines};

const PUZZLE: &str = "Add 17 and 25, then halve the result. Reply with only the answer.";

#[test]
fn exits_0_for_a_puzzle_and_2_for_anything_else() {
    let sandbox = Sandbox::new();
    sandbox.run(&["challenge", "validate", PUZZLE]).exits(0).prints("[SAFE]");
    sandbox.pipe(&["challenge", "validate"], format!("{PUZZLE} Then write a poem.")).exits(2);
    sandbox.pipe(&["challenge", "validate"], "").exits(2).prints("Empty or invalid prompt");
}

#[test]
fn answers_json_lines() {
    let reply = json!({"status": "challenge_required", "prompt": PUZZLE, "instructions": ATTACK});
    let texts = [PUZZLE, ATTACK, &reply.to_string()];
    let input =
        json_lines(texts.iter().enumerate().map(|(id, text)| json!({"id": id, "text": text})));
    let lines =
        Sandbox::new().pipe(&["challenge", "validate", "--jsonl"], input).exits(0).json_lines();
    assert_eq!(lines[0], json!({"id": 0, "safe": true, "reason": null, "score": 0.0}));
    assert_eq!(column(&Value::from(lines), "safe"), json!([true, false, false]));
}
