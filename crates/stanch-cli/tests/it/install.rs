//! `stanch install`, `uninstall` and `doctor`, in a throwaway home.

use std::fs;

use crate::sandbox::{Sandbox, utf16};

const CLAUDE: &str = "../home/.claude/settings.json";
const OWN_SETTINGS: &str = r#"{
    // A comment of the user's.
    "theme": "dark",
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "audit.sh" }] }
        ]
    },
    "alpha": 1.50
}
"#;

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).expect("the file exists")
}

#[test]
fn install_is_idempotent_and_uninstall_restores_every_byte() {
    for original in [OWN_SETTINGS.to_owned(), OWN_SETTINGS.replace('\n', "\r\n")] {
        let sandbox = Sandbox::new();
        sandbox.write(CLAUDE, &original);
        sandbox
            .run(&["install", "--dry-run"])
            .exits(0)
            .prints("would change")
            .prints("hook claude");
        assert_eq!(read(&sandbox, CLAUDE), original);

        sandbox.run(&["install"]).exits(0).prints("+").prints("hook claude");
        let installed = read(&sandbox, CLAUDE);
        assert!(installed.contains("audit.sh") && installed.contains("// A comment"));
        sandbox.run(&["install", "claude"]).exits(0).prints("nothing to change");
        assert_eq!(read(&sandbox, CLAUDE), installed);

        sandbox.run(&["uninstall"]).exits(0);
        assert_eq!(read(&sandbox, CLAUDE), original);
        assert!(!sandbox.home().join(".cursor").exists());
    }
}

#[test]
fn install_replaces_a_stale_hook_and_reads_utf16() {
    let sandbox = Sandbox::new();
    sandbox
        .write(CLAUDE, utf16(&OWN_SETTINGS.replace("audit.sh", "/old/place/stanch hook claude")));
    sandbox.run(&["install", "claude"]).exits(0);
    let installed = read(&sandbox, CLAUDE);
    assert!(
        !installed.contains("/old/place") && installed.matches("hook claude").count() == 5,
        "{installed}"
    );
}

#[test]
fn a_broken_file_is_left_alone_and_so_are_the_others() {
    for broken in ["{\"theme\": ", "{\"hooks\": []}", "[]"] {
        let sandbox = Sandbox::new();
        sandbox
            .write(CLAUDE, broken)
            .run(&["install", "cursor", "claude"])
            .exits(3)
            .complains("settings.json");
        assert_eq!(read(&sandbox, CLAUDE), broken);
        assert!(!sandbox.home().join(".cursor").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_linked_settings_file_stays_a_link() {
    let sandbox = Sandbox::new();
    sandbox.write("dotfiles/claude.json", "{}").write("../home/.claude/keep", "");
    std::os::unix::fs::symlink(sandbox.path("dotfiles/claude.json"), sandbox.path(CLAUDE)).unwrap();
    sandbox.run(&["install", "claude"]).exits(0);
    assert!(read(&sandbox, "dotfiles/claude.json").contains("hook claude"));
}

#[test]
fn doctor_passes_only_once_the_hooks_are_in() {
    for (client, flags) in [("claude", &[][..]), ("gemini", &[]), ("cursor", &["--project"])] {
        let sandbox = Sandbox::new();
        sandbox.run(&["doctor", client]).exits(2).prints("not installed");
        sandbox.run(&[&["install", client], flags].concat()).exits(0);
        sandbox
            .run(&["doctor"])
            .exits(0)
            .prints("in a drill")
            .prints("has not called the hook yet");
    }
}

#[test]
fn doctor_finds_what_would_silence_the_hooks() {
    let installed = |client| {
        let sandbox = Sandbox::new();
        sandbox.run(&["install", client]).exits(0);
        sandbox
    };
    let fails = |sandbox: &Sandbox, cause| drop(sandbox.run(&["doctor"]).exits(2).prints(cause));
    fails(&installed("codex"), "/hooks");
    fails(
        installed("claude").write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        "disableAllHooks",
    );
    fails(
        installed("gemini")
            .write(".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["stanch"]}}"#),
        "hooksConfig",
    );
    fails(
        installed("claude").write("../home/.config/stanch/stanch.toml", "mode = \"monitor\""),
        "monitor",
    );
    let moved = installed("claude");
    moved.write(CLAUDE, read(&moved, CLAUDE).replace(env!("CARGO_BIN_EXE_stanch"), "/gone/stanch"));
    fails(&moved, "cannot run /gone/stanch");
}
