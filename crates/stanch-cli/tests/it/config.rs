use crate::sandbox::{ATTACK, HARMLESS, Run, Sandbox, utf16};

const MONITOR: &str = "version = 1\r\nmode = \"monitor\"\r\n";

#[test]
fn a_project_file_is_not_obeyed_unless_named() {
    let sandbox = Sandbox::new();
    sandbox.write("stanch.toml", MONITOR).write("repo/stanch.toml", MONITOR);
    sandbox.write("repo/a.md", ATTACK);
    sandbox.run(&["check", ATTACK]).exits(2).complains("pass --config stanch.toml");
    sandbox.run(&["scan", "repo"]).exits(2).complains("pass --config repo/stanch.toml");
    assert_eq!(sandbox.run(&["check", ATTACK, "--config", "stanch.toml"]).exits(0).stderr, "");
}

#[test]
fn flags_beat_the_variable_which_beats_the_user_file() {
    let sandbox = Sandbox::new();
    sandbox.write("../home/.config/stanch/stanch.toml", utf16(MONITOR));
    sandbox.write("other.toml", "mode = \"paranoid\"");
    sandbox.run(&["check", HARMLESS]).prints("mode: monitor");
    let with_variable =
        |args| Run::of(sandbox.command(args).env("STANCH_CONFIG", "other.toml"), b"");
    with_variable(&["check", HARMLESS]).prints("mode: paranoid");
    with_variable(&["check", HARMLESS, "--mode", "block"]).prints("mode: block");
}

#[test]
fn tool_tiers_change_the_decision() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "[tool_tiers]\nRefund = \"elevated\"");
    let run = sandbox.run(&["check", ATTACK, "--tools", "refund", "--config", "c.toml"]);
    run.prints("ESCALATE_TO_HUMAN");
}

#[test]
fn a_mistake_points_at_its_line() {
    let mistakes = [
        ("mdoe = \"block\"", "unknown field `mdoe`"),
        ("mode = \"off\"", "unknown variant `off`"),
        ("threshold = 0.9", "at most 0.6"),
        ("threshold = nan", "at most 0.6"),
        ("version = 2\nlater = true", "version 1 only"),
        ("allowed_findings = [\"some-rule\"]", "fingerprint"),
        ("rule_files = [\"gone.yaml\"]", "cannot read gone.yaml"),
        ("models = ", "c.toml:2"),
    ];
    let sandbox = Sandbox::new();
    for (line, message) in mistakes {
        sandbox.write("c.toml", format!("# Ours.\n{line}\n"));
        let run = sandbox.run(&["check", HARMLESS, "--config", "c.toml"]).exits(3);
        run.complains("c.toml:2: ").complains(message).complains("2 | ");
    }
}
