//! What the binary cannot show: a hook that hangs or panics, and the store's ageing and versions.

use std::{path::Path, thread, time::Duration};

use serde_json::json;
use stanch_agents::{
    Client, Store,
    hook::Hook,
    store::{Conversation, Position},
};
use stanch_guard::{Entry, Guard};

fn hook(folder: &Path, deadline: Duration) -> Hook {
    Hook { client: Client::Claude, state_folder: folder.into(), deadline, is_paired: false }
}

fn harmless_call() -> anyhow::Result<String> {
    let call = json!({"hook_event_name": "PreToolUse", "session_id": "one", "tool_name": "Read", "tool_input": {}});
    Ok(call.to_string())
}

fn hang<T>() -> T {
    loop {
        thread::park();
    }
}

fn database(folder: &Path) -> rusqlite::Connection {
    rusqlite::Connection::open(folder.join("stanch.sqlite3")).expect("the database opens")
}

#[test]
fn a_panic_denies() {
    let folder = tempfile::tempdir().unwrap();
    let hook = hook(folder.path(), Duration::from_secs(60));
    assert_eq!(hook.answer(harmless_call, || Ok(Guard::default())).stdout, "");
    let reply = hook.answer(harmless_call, || panic!("a bug"));
    assert!(
        reply.stdout.contains(r#""permissionDecision":"deny""#) && reply.stdout.contains("crashed"),
        "{reply:?}"
    );
}

#[test]
fn a_missed_deadline_refuses() {
    let folder = tempfile::tempdir().unwrap();
    let hook = hook(folder.path(), Duration::from_millis(200));
    assert!(hook.answer(hang, hang).is_failure);
    let reply = hook.answer(harmless_call, hang);
    assert!(
        reply.is_failure || reply.stdout.contains(r#""permissionDecision":"deny""#),
        "{reply:?}"
    );
}

#[test]
fn only_idle_conversations_expire() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let [old, recent] = ["old", "recent"].map(|name| Conversation {
        client: "claude",
        name: name.into(),
        workspace: None,
    });
    for conversation in [&old, &recent] {
        store.append(conversation, &Entry::user("Hello.")).unwrap();
    }
    let ageing = "UPDATE conversations SET seen = seen - 86400 * iif(name = 'old', 31, 29)";
    database(folder.path()).execute(ageing, []).unwrap();
    store.expire().unwrap();
    let count = |conversation| store.entries(conversation, &mut Position::default()).unwrap().len();
    assert_eq!((count(&old), count(&recent)), (0, 1));
}

#[test]
fn state_from_a_newer_release_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    database(folder.path()).pragma_update(None, "user_version", 2).unwrap();
    let error = Store::open(folder.path()).err().unwrap();
    assert!(format!("{error:#}").contains("it has version 2"));
}
