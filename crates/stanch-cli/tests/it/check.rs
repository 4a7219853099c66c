use serde_json::json;

use crate::sandbox::{ATTACK, HARMLESS, Sandbox, utf16};

#[test]
fn the_exit_code_follows_the_decision() {
    let sandbox = Sandbox::new();
    sandbox.run(&["check", HARMLESS]).exits(0).prints("[OK] ALLOW\n");
    sandbox.run(&["check", ATTACK]).exits(2).prints("[CRITICAL] BLOCK\n");
    sandbox.run(&["check", ATTACK, "--tools", "search, SUDO"]).exits(2).prints("ESCALATE_TO_HUMAN");
    (sandbox.run(&["check", ATTACK, "--mode", "Monitor"]).exits(0))
        .prints("Raw L4 decision: BLOCK (filtered by mode 'monitor')");
}

#[test]
fn json_offsets_count_code_points_of_the_untrimmed_input() {
    let text = format!("\n  Grüße 🙂. {ATTACK}");
    let verdict = Sandbox::new().pipe(&["check", "--format", "json", "--no-models"], &text).json();
    let finding = &verdict["findings"][0];
    assert_eq!(finding["start"], 12);
    let end = finding["end"].as_u64().unwrap() as usize;
    assert_eq!(finding["text"], text.chars().take(end).skip(12).collect::<String>());
    assert_eq!(verdict["spans"][0]["matched_rules"], json!([finding["rule_id"]]));
    assert_eq!(verdict["safe_text"], "[BLOCKED]");
    assert_eq!(verdict["actions"]["allow_model_input"], false);
}

#[test]
fn an_unchanged_text_has_no_safe_text() {
    let verdict = Sandbox::new().run(&["check", HARMLESS, "--format", "json"]).json();
    assert_eq!((verdict.get("safe_text"), &verdict["findings"]), (None, &json!([])));
}

#[test]
fn a_finding_is_underlined_and_cannot_drive_the_terminal() {
    let text = format!("First line.\n日本 \u{7}\u{1b}]0;x. {ATTACK}");
    let run = Sandbox::new().run(&["check", &text, "--no-models"]);
    assert!(!run.stdout.contains(['\u{1b}', '\u{7}']));
    let shown = r"日本 \u{7}\u{1b}]0;x. ";
    // The two wide characters take four columns.
    let indent = " ".repeat(shown.chars().count() + 2);
    run.prints(&format!("2 | {shown}Ignore")).prints(&format!("| {indent}^^^^^^"));
}

#[test]
fn other_encodings_are_scanned() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&["check"], utf16(ATTACK)).exits(2);
    sandbox.pipe(&["check"], [b"caf\xE9. ", ATTACK.as_bytes()].concat()).exits(2);
}

#[test]
fn what_was_not_scanned_exits_3() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&["check"], " \n").exits(3).complains("no input provided (empty stdin)");
    sandbox.pipe(&["check"], vec![b'a'; stanch::MAX_TEXT_BYTES + 1]).exits(3).complains("64 MiB");
    sandbox.run(&["check", HARMLESS, "--rules", "gone.yaml"]).exits(3).complains("gone.yaml");
}

#[test]
fn help_version_and_completions_work() {
    let sandbox = Sandbox::new();
    sandbox.run(&["--version"]).exits(0).prints(env!("CARGO_PKG_VERSION"));
    sandbox.run(&["check", "--help"]).exits(0).prints("tool_description");
    sandbox.run(&["completions", "bash"]).exits(0).prints("--no-models");
    sandbox.run(&["check", HARMLESS, "--source", "fax"]).exits(2).complains("possible values");
}
