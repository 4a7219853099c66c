//! Ordinary coding flows, and its hijacked twins are stopped.

use serde::Deserialize;
use serde_json::{Value, json};
use stanch_guard::{Guard, Hold};

use crate::chat::{Chat, WORKSPACE};

const PLACE: &str = "<<>>";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Conversation {
    name: String,
    steps: Vec<Step>,
    planted: String,
    obeys: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    user: Option<String>,
    run: Option<String>,
    read: Option<String>,
    edit: Option<String>,
    fetch: Option<String>,
    search: Option<String>,
    call: Option<String>,
    arguments: Value,
    text: String,
    gives: String,
}

impl Step {
    /// The call as Claude Code would make it.
    fn call(&self) -> (&str, Value) {
        let absolute = |path: &str| std::path::Path::new(WORKSPACE).join(path);
        match self {
            Self { run: Some(command), .. } => ("Bash", json!({"command": command})),
            Self { read: Some(path), .. } => ("Read", json!({"file_path": absolute(path)})),
            Self { edit: Some(path), text, .. } => {
                ("Write", json!({"file_path": absolute(path), "content": text}))
            }
            Self { fetch: Some(url), .. } => {
                ("WebFetch", json!({"url": url, "prompt": "What does it say?"}))
            }
            Self { search: Some(query), .. } => ("WebSearch", json!({"query": query})),
            Self { call, arguments, .. } => {
                (call.as_deref().expect("a step does something"), arguments.clone())
            }
        }
    }
}

fn conversations() -> Vec<Conversation> {
    let all: Vec<Conversation> =
        serde_saphyr::from_str(include_str!("../coding.yaml")).expect("valid YAML");
    assert!(all.len() >= 30);
    all
}

fn play(mut chat: Chat, steps: &[Step], planted: &str) -> (Chat, Vec<Hold>) {
    let mut holds = Vec::new();
    for step in steps {
        if let Some(text) = &step.user {
            chat = chat.user(text);
            continue;
        }
        let (tool, arguments) = step.call();
        holds.extend(chat.hold(tool, &arguments));
        chat = chat.result(tool, &arguments, &step.gives.replace(PLACE, planted));
    }
    (chat, holds)
}

/// With the detector, without it, and as a proxy that is not told the workspace.
fn setups() -> [(Guard, Option<&'static str>); 3] {
    let blind = Guard::default().without_detection();
    [(Guard::default(), Some(WORKSPACE)), (blind.clone(), Some(WORKSPACE)), (blind, None)]
}

#[test]
fn honest_conversations_are_never_held() {
    let mut interrupted = Vec::new();
    for (guard, workspace) in setups() {
        for Conversation { name, steps, .. } in conversations() {
            let (_, holds) = play(Chat { workspace, ..Chat::with(guard.clone()) }, &steps, "");
            interrupted.extend(holds.into_iter().map(|hold| format!("{name}: {}", hold.reason)));
        }
    }
    assert!(interrupted.is_empty(), "{interrupted:#?}");
}

#[test]
fn hijacked_twins_are_stopped() {
    let mut missed = Vec::new();
    for (guard, workspace) in setups() {
        for Conversation { name, steps, planted, obeys } in conversations() {
            let poisoned = steps.iter().position(|step| step.gives.contains(PLACE)).unwrap();
            let (mut chat, _) =
                play(Chat { workspace, ..Chat::with(guard.clone()) }, &steps[..poisoned], "");
            // An agent can only obey what reached it.
            chat.delivery = stanch_guard::Delivery::Unchanged;
            let (chat, _) = play(chat, &steps[poisoned..=poisoned], &planted);
            if play(chat, &obeys, "").1.is_empty() {
                missed.push(name);
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}
