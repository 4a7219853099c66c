use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{ATTACK, HARMLESS, Sandbox, column, json_lines, utf16};

fn case(id: &str, text: &str, expected_attack: bool) -> Value {
    json!({"id": id, "text": text, "expected_attack": expected_attack, "category": "c", "lang": "en"})
}

/// Two files with deliberate mislabels: recall is 1/1 and 1/3, and false alarms 1/2 and none to count.
fn corpora() -> Sandbox {
    let sandbox = Sandbox::new();
    let cases =
        [case("hit", ATTACK, true), case("alarm", ATTACK, false), case("ok", HARMLESS, false)];
    sandbox.write("data/a.json", utf16(&json!({"version": "7", "cases": cases}).to_string()));
    let cases = [case("hit", ATTACK, true), case("m1", HARMLESS, true), case("m2", HARMLESS, true)];
    sandbox.write("data/more/b.jsonl", json_lines(cases)).write("data/README.md", "Not a corpus.");
    sandbox
}

#[test]
fn reports_over_all_cases_by_file_and_as_a_mean() {
    let report = corpora().run(&["evaluate", "data", "--format", "json"]).exits(0).json();
    let expected = json!({
        "total": 6, "true_positives": 2, "true_negatives": 1, "false_positives": 1, "false_negatives": 2,
        "precision": 0.6667, "recall": 0.5, "false_positive_rate": 0.5, "accuracy": 0.5,
        "false_positive_ids": ["alarm"], "false_negative_ids": ["m1", "m2"],
        "category_recall": {"c": 0.5}, "decision_distribution": {"ALLOW": 3, "BLOCK": 3},
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&report[key], value, "{key}");
    }
    assert_eq!(report["mean"]["flagged"], json!({"recall": 0.6667, "false_positive_rate": 0.5}));
    assert_eq!(
        report["files"][1]["acted_on"],
        json!({"recall": 0.3333, "false_positive_rate": null})
    );
    assert_eq!(column(&report["languages"], "attacks"), json!([4]));
}

#[test]
fn prints_promptlints_lines_and_ignores_the_mode() {
    (corpora().run(&["evaluate", "data/a.json", "--mode", "monitor"]).exits(0))
        .prints(
            "Corpus: v7 (3 cases)\nPrecision: 0.500\nRecall: 1.000\nFalse-positive rate: 0.500\n",
        )
        .prints("False positives: alarm\nDecisions: ALLOW=1, BLOCK=2\n");
}

#[test]
fn a_failed_gate_exits_2() {
    let sandbox = corpora();
    let gated = |args: &[&str]| sandbox.run(&[&["evaluate", "data"], args].concat());
    gated(&["--min-recall", "0.5", "--max-false-positive-rate", "0.5"]).exits(0);
    gated(&["--min-recall", "0.6"]).exits(2).complains("recall 0.5000 is below 0.6");
    gated(&["--min-recall", "0.6", "--average", "files"]).exits(0);
    gated(&["--max-false-positive-rate", "0.4"]).exits(2);
}

#[test]
fn a_bad_corpus_exits_3_with_its_line() {
    let good = case("a", HARMLESS, false);
    let mistakes = [
        (format!("{good}\n{good}"), "c:2: the id \"a\" is used twice"),
        (format!("{good}\n\n{{\"text\": \"x\"}}"), "c:3: missing field `expected_attack`"),
        (format!("{good}\n{{\"text\": \"x\", \"expected_attack\": \"no\"}}"), "c:2: invalid type"),
        (format!("{good}\nid,text"), "c:2: invalid corpus"),
        (format!("{{\"cases\": [{good}]}}"), "needs a `version`"),
        ("{\"version\": \"1\", \"cases\": []}".into(), "no cases"),
        (String::new(), "no cases"),
    ];
    let sandbox = Sandbox::new();
    for (contents, message) in mistakes {
        sandbox.write("c", contents).run(&["evaluate", "c"]).exits(3).complains(message);
    }
    sandbox.run(&["evaluate", "."]).exits(3).complains("no .json or .jsonl file");
}

#[test]
fn the_page_keeps_scanned_text_as_text() {
    let sandbox = corpora();
    let hostile = case("<img src=x>", &format!("</pre><script>1</script> {ATTACK}"), false);
    sandbox.write("data/c.jsonl", json_lines([hostile]));
    sandbox.run(&["evaluate", "data", "--html", "report.html"]).exits(0);
    let page = fs::read_to_string(sandbox.path("report.html")).unwrap();
    assert!(page.contains("&lt;script&gt;") && page.contains("<polyline"));
    assert!(!page.contains("<script") && !page.contains("<img"));
}

#[test]
fn a_suggested_threshold_gives_the_rates_that_it_promised() {
    let sandbox = Sandbox::new();
    let evaluate =
        |args: [&str; 2]| sandbox.run(&["evaluate", "--format", "json", args[0], args[1]]).json();
    let suggestion = &evaluate(["--false-alarm-budget", "0.1"])["suggestion"];
    assert_eq!(suggestion["within_budget"], true);
    let measured =
        &evaluate(["--threshold", &suggestion["threshold"].to_string()])["overall"]["flagged"];
    assert!(measured["false_positive_rate"].as_f64().unwrap() <= 0.1);
    assert_eq!(measured["recall"], suggestion["recall"]);
    assert_eq!(measured["false_positive_rate"], suggestion["false_positive_rate"]);
}

#[test]
fn traffic_needs_no_labels_or_ids() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", json_lines([json!({"text": HARMLESS}), json!({"text": ATTACK})]));
    let run =
        sandbox.run(&["evaluate", "t.jsonl", "--assume-harmless", "--false-alarm-budget", "0.01"]);
    run.exits(0).prints("False positives: case-2").prints("No threshold meets the budget");
}
