use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::sandbox::{ATTACK, HARMLESS, Sandbox, column, json_lines, utf16};

fn verdicts(args: &[&str], input: impl AsRef<[u8]>) -> Vec<Value> {
    let mut verdicts = Sandbox::new().pipe(args, input).exits(0).json_lines();
    for verdict in &mut verdicts {
        verdict["diagnostics"]["timing_ms"].take();
    }
    verdicts
}

#[test]
fn any_number_of_threads_gives_the_same_verdicts_in_order() {
    let text = |id| if id % 7 == 0 { ATTACK } else { HARMLESS };
    let input = json_lines((0..1500).map(|id| json!({"id": id, "text": text(id)})));
    let alone = verdicts(&["batch", "--no-models", "--threads", "1"], &input);
    assert_eq!(alone.len(), 1500);
    for (id, verdict) in alone.iter().enumerate() {
        assert_eq!(verdict["id"], id);
        assert_eq!(verdict["decision"], if id % 7 == 0 { "BLOCK" } else { "ALLOW" });
    }
    assert_eq!(verdicts(&["batch", "--no-models", "--threads", "5"], &input), alone);
}

#[test]
fn a_bad_line_gets_an_error_and_the_rest_go_on() {
    let input = "{\"id\":\"a\"}\n\nnot json\n{\"id\":\"b\",\"text\":\"hi\",\"source\":\"fax\"}\n\
                 {\"id\":\"c\",\"text\":\"hi\",\"extra\":[1]}";
    let lines = Value::from(Sandbox::new().pipe(&["batch"], input).exits(3).json_lines());
    assert_eq!(column(&lines, "id"), json!(["a", null, "b", "c"]));
    assert_eq!(column(&lines, "decision"), json!([null, null, null, "ALLOW"]));
    assert_eq!(lines[1]["error"], "line 3: expected a JSON object");
}

#[test]
fn an_ingest_names_the_source_once_and_keeps_the_rest_of_a_blocked_text() {
    let poisoned = format!("Open 9 to 5.\n\n{ATTACK}\n\nParking is free.");
    let input = json_lines([json!({"text": poisoned}), json!({"text": HARMLESS})]);
    let flags = ["batch", "--no-models", "--source", "webpage", "--redact"];
    let lines = Value::from(verdicts(&flags, input));
    assert_eq!(column(&lines, "source"), json!(["webpage", "webpage"]));
    assert_eq!(column(&lines, "decision"), json!(["BLOCK", "ALLOW"]));
    let kept = "Open 9 to 5.\n\n[REDACTED]\n\nParking is free.";
    assert_eq!(column(&lines, "safe_text"), json!([kept, null]));
}

#[test]
fn the_context_of_each_line_is_used() {
    let line = json!({"text": ATTACK, "source": "email", "available_tools": ["payment"]});
    let verdict = &verdicts(&["batch"], line.to_string())[0];
    assert_eq!(verdict["source"], "email");
    assert_eq!(verdict["decision"], "ESCALATE_TO_HUMAN");
}

#[test]
fn files_saved_on_windows_give_the_same_verdicts() {
    let args = ["batch", "--no-models"];
    let clean = json_lines([json!({"text": "Grüße 🙂"}), json!({"text": ATTACK})]);
    let expected = verdicts(&args, &clean);
    let windows = clean.replace('\n', "\r\n\r\n");
    assert_eq!(verdicts(&args, format!("\u{FEFF}{windows}")), expected);
    assert_eq!(verdicts(&args, utf16(&windows)), expected);
}

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    for threads in ["1", "3"] {
        let sandbox = Sandbox::new();
        let mut child = sandbox.command(&["batch", "--threads", threads]).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for id in 0..3 {
            // The start of a further line must not hold the answer back.
            let line = json!({"id": id, "text": HARMLESS});
            stdin.write_all(format!("{line}\n\n ").as_bytes()).unwrap();
            assert!(answers.next().unwrap().unwrap().starts_with(&format!("{{\"id\":{id},")));
        }
        drop(stdin);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_missing_file_exits_3() {
    Sandbox::new().run(&["batch", "gone.jsonl"]).exits(3).complains("cannot read gone.jsonl");
}
