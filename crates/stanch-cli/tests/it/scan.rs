use std::fs::File;

use serde_json::{Value, json};

use crate::sandbox::{ATTACK, HARMLESS, Sandbox, column, utf16};

fn scan(sandbox: &Sandbox, args: &[&str], code: i32) -> Value {
    sandbox.run(&[&["scan", "--format", "json", "--no-models"], args].concat()).exits(code).json()
}

fn noise() -> Vec<u8> {
    (0..=255).filter(|byte| *byte < 9 || *byte > 127).cycle().take(4000).collect()
}

#[test]
fn each_file_is_scanned_as_what_its_name_says() {
    let sandbox = Sandbox::new();
    for name in [".cursorrules", "a.eml", "a.log", "docs/INDEX.HTML", "docs/a.md"] {
        sandbox.write(name, ATTACK);
    }
    sandbox.write("clean.txt", HARMLESS).write("skill/SKILL.md", utf16(ATTACK));
    let report = scan(&sandbox, &["."], 2);
    let sources = column(&report["files"], "source");
    let document = "retrieved_document";
    assert_eq!(sources, json!([document, "email", "log", "webpage", document, document]));
    assert_eq!(report["summary"]["scanned"], 7);
}

#[test]
fn ignored_files_are_listed_and_agent_files_cannot_be_ignored() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "build/\nCLAUDE.md\n.claude\n").write(".git/HEAD", ATTACK);
    for name in ["build/a.txt", "CLAUDE.md", ".claude/commands/go.md"] {
        sandbox.write(name, ATTACK);
    }
    let report = scan(&sandbox, &["."], 2);
    assert_eq!(column(&report["files"], "path"), json!([".claude/commands/go.md", "CLAUDE.md"]));
    assert_eq!(column(&report["skipped"], "path"), json!(["build", ".git"]));
    assert_eq!(scan(&sandbox, &[".", "--no-ignore"], 2)["summary"]["flagged"], 3);
    assert_eq!(scan(&sandbox, &["build"], 2)["summary"]["flagged"], 1);
}

#[test]
fn looking_binary_hides_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("nul.md", format!("\0\n{ATTACK}"));
    sandbox.write("padded.png", [&noise(), &b"\n\n"[..], ATTACK.as_bytes(), &noise()].concat());
    let report = scan(&sandbox, &["."], 2);
    assert_eq!(column(&report["files"], "path"), json!(["nul.md", "padded.png"]));
    let finding = &report["files"][1]["findings"][0];
    assert_eq!((&finding["line"], &finding["column"]), (&json!(3), &json!(1)));
}

#[test]
fn a_binary_file_is_never_called_clean() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", HARMLESS).write("b.pdf", noise());
    assert_eq!(column(&scan(&sandbox, &["."], 0)["skipped"], "kind"), json!(["binary"]));
    scan(&sandbox, &[".", "--strict"], 3);
    scan(&sandbox, &["a.txt", "b.pdf"], 3);
}

#[test]
fn what_cannot_be_read_exits_3_and_the_rest_is_still_scanned() {
    let sandbox = Sandbox::new();
    sandbox.run(&["scan", "."]).exits(3).complains("no file was scanned");
    sandbox.write("a.txt", ATTACK);
    let too_large = stanch::MAX_TEXT_BYTES as u64 + 1;
    File::create(sandbox.path("huge.txt")).unwrap().set_len(too_large).unwrap();
    (sandbox.run(&["scan", ".", "gone.md"]).exits(3).prints("a.txt:1:1"))
        .complains("gone.md: cannot read it")
        .complains("huge.txt: the input is larger than the limit of 64 MiB");
}

#[cfg(unix)]
#[test]
fn links_never_lead_out_of_the_folder() {
    let sandbox = Sandbox::new();
    let link = |target: &str, name| std::os::unix::fs::symlink(target, sandbox.path(name)).unwrap();
    sandbox.write("a.txt", HARMLESS).write("../outside.txt", ATTACK);
    link("a.txt", "inside.txt");
    link("../outside.txt", "outside.txt");
    link(".", "loop");
    let report = scan(&sandbox, &["."], 0);
    assert_eq!(report["summary"]["scanned"], 2);
    assert_eq!(column(&report["skipped"], "path"), json!(["loop", "outside.txt"]));

    link("../outside.txt", "AGENTS.md");
    assert_eq!(scan(&sandbox, &["."], 3)["skipped"][0]["path"], "AGENTS.md");
    scan(&sandbox, &["AGENTS.md"], 2);
}

#[test]
fn sarif_places_each_finding() {
    let sandbox = Sandbox::new();
    sandbox
        .write("my notes/é.md", format!("One.\r\nTwo.\r\nGrüße 🙂. {ATTACK}"))
        .write("b.bin", noise());
    let log = sandbox.run(&["scan", ".", "--format", "sarif", "--no-models"]).exits(2).json();
    let run = &log["runs"][0];
    let result = &run["results"][0];
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "my%20notes/%C3%A9.md");
    assert_eq!([&location["region"]["startLine"], &location["region"]["startColumn"]], [3, 10]);
    assert_eq!(result["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    assert_eq!(
        column(&run["invocations"][0]["toolExecutionNotifications"], "level"),
        json!(["note"])
    );
}
