//! How stanch's hook is written in each client's settings, and how to know it again.

use std::path::Path;

use anyhow::Result;
use jsonc_parser::{cst::CstInputValue, json};
use serde_json::Value;

use crate::{Client, hook::DEADLINE};

/// Long enough for a hook that missed its own deadline to still refuse.
const TIMEOUT_SECONDS: u64 = DEADLINE.as_secs() + 15;

/// The element of `event`'s list that runs stanch.
pub(super) fn entry(client: Client, event: &str, program: &str) -> Result<CstInputValue> {
    let command = format!("{} hook {client}", shlex::try_quote(program)?);
    let (seconds, milliseconds) = (TIMEOUT_SECONDS, TIMEOUT_SECONDS * 1000);
    let handler = match client {
        // Releases that predate `onFailure` block on exit code 2 alone.
        Client::Claude => {
            let command = command + " || exit 2";
            json!({"type": "command", "command": command, "timeout": seconds, "onFailure": "block"})
        }
        Client::Codex => {
            json!({"type": "command", "command": command, "timeout": seconds, "onFailure": "block"})
        }
        Client::Gemini => {
            json!({"type": "command", "name": "stanch", "command": command, "timeout": milliseconds})
        }
        Client::Cursor => {
            let command = if event == "preToolUse" { command + " --paired" } else { command };
            return Ok(json!({"command": command, "timeout": seconds, "failClosed": true}));
        }
    };
    // With no matcher, a group applies to every tool.
    Ok(CstInputValue::Object(vec![("hooks".into(), CstInputValue::Array(vec![handler]))]))
}

/// A handler that runs `stanch hook`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HookCommand {
    pub program: String,
    pub arguments: Vec<String>,
}

impl HookCommand {
    pub fn of(handler: &Value) -> Option<Self> {
        let mut words =
            shlex::split(handler["command"].as_str()?)?.into_iter().take_while(|word| word != "||");
        let program = words.next().filter(|program| {
            Path::new(program).file_stem().is_some_and(|name| name == "stanch")
        })?;
        let listed = handler["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let arguments: Vec<_> = words.chain(listed.map(str::to_owned)).collect();
        (arguments.first()? == "hook").then_some(Self { program, arguments })
    }
}

/// stanch's handlers for `event` that apply to every tool.
pub(crate) fn handlers(settings: &Value, event: &str) -> Vec<HookCommand> {
    let entries = settings["hooks"][event].as_array().into_iter().flatten();
    entries
        .filter(|entry| matches!(entry["matcher"].as_str(), None | Some("" | "*" | ".*")))
        .flat_map(|entry| {
            entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice)
        })
        .filter_map(HookCommand::of)
        .collect()
}
