//! Each client's words for pass, hold, replace and warn. A reply never mixes dialects: Codex takes
//! an unknown key for a failed hook.

use serde_json::{Value, json};
use stanch_guard::Hold;

use super::event::{Event, Kind};
use crate::Client;

/// What the hook's process prints and returns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    /// Exit with code 2, which blocks in every client.
    pub is_failure: bool,
}

impl Reply {
    /// No objection. It never says "allow" where that would skip the user's own permission prompt.
    pub(super) fn pass(event: &Event) -> Self {
        match (event.client, event.name.as_str()) {
            (Client::Claude | Client::Codex, _) => Self::default(),
            (Client::Cursor, "beforeSubmitPrompt") => Self::json(json!({"continue": true})),
            (
                Client::Cursor,
                "preToolUse" | "beforeShellExecution" | "beforeMCPExecution" | "beforeReadFile",
            ) => Self::json(json!({"permission": "allow"})),
            (Client::Gemini | Client::Cursor, _) => Self::json(json!({})),
        }
    }

    pub(super) fn hold(event: &Event, hold: &Hold, can_ask: bool) -> Self {
        let reason = format!("stanch held this call to {}. {}", hold.tool, hold.reason);
        let how_to_approve = format!("{reason} To allow it once, send: stanch approve {}", hold.id);
        Self::json(match (event.client, can_ask) {
            (Client::Claude, true) => decision(event, "ask", &reason),
            (Client::Cursor, true) => json!({"permission": "ask", "user_message": reason}),
            (Client::Cursor, false) => {
                json!({"permission": "deny", "user_message": how_to_approve, "agent_message": hold.notice()})
            }
            (Client::Gemini, _) => {
                json!({"decision": "deny", "reason": hold.notice(), "systemMessage": how_to_approve})
            }
            (Client::Claude | Client::Codex, _) => {
                let mut reply = decision(event, "deny", &hold.notice());
                reply["systemMessage"] = how_to_approve.into();
                reply
            }
        })
    }

    /// Refuses a call, a file or a prompt.
    pub(super) fn deny(event: &Event, reason: &str) -> Self {
        Self::json(match (event.client, &event.kind) {
            (Client::Gemini, _) => json!({"decision": "deny", "reason": reason}),
            (Client::Cursor, Kind::Prompt { .. }) => {
                json!({"continue": false, "user_message": reason})
            }
            (Client::Cursor, Kind::Reading { .. }) => {
                json!({"permission": "deny", "user_message": reason})
            }
            (Client::Cursor, _) => {
                json!({"permission": "deny", "user_message": reason, "agent_message": reason})
            }
            (_, Kind::Prompt { .. }) => json!({"decision": "block", "reason": reason}),
            _ => decision(event, "deny", reason),
        })
    }

    /// Puts `cleaned`, which has the shape of the original, in place of a result.
    pub(super) fn replace(event: &Event, notice: &str, cleaned: Value) -> Self {
        // The notice comes first, because Codex cuts a long reason.
        let as_text = || {
            format!(
                "{notice}\n{}",
                cleaned.as_str().map_or_else(|| cleaned.to_string(), str::to_owned)
            )
        };
        Self::json(match event.client {
            Client::Claude => json!({
                "systemMessage": notice,
                "hookSpecificOutput": {"hookEventName": event.name, "additionalContext": notice, "updatedToolOutput": cleaned},
            }),
            Client::Codex => {
                json!({"decision": "block", "reason": as_text(), "systemMessage": notice})
            }
            Client::Gemini => {
                json!({"decision": "deny", "reason": as_text(), "systemMessage": notice})
            }
            Client::Cursor => {
                let output = match cleaned {
                    Value::Object(_) => cleaned,
                    _ => json!({"content": [{"type": "text", "text": as_text()}]}),
                };
                json!({"additional_context": notice, "updated_mcp_tool_output": output})
            }
        })
    }

    /// Adds `notice` beside text that reaches the model as it is.
    pub(super) fn warn(event: &Event, notice: &str) -> Self {
        match (event.client, &event.kind) {
            // Gemini drops added context after an error.
            (Client::Gemini, Kind::After { output, is_error: true, .. }) => {
                Self::replace(event, notice, output.clone())
            }
            (Client::Cursor, Kind::Prompt { .. }) => Self::pass(event),
            (Client::Cursor, _) => Self::json(json!({"additional_context": notice})),
            _ => Self::json(json!({
                "systemMessage": notice,
                "hookSpecificOutput": {"hookEventName": event.name, "additionalContext": notice},
            })),
        }
    }

    /// The refusal for input that does not even say which event it is.
    pub fn unreadable(client: Client, cause: &str) -> Self {
        let reason = format!("stanch could not read this event, and refuses it: {cause}");
        let reply = match client {
            Client::Claude | Client::Codex => Self::default(),
            Client::Gemini => Self::json(json!({"decision": "deny", "reason": reason})),
            Client::Cursor => {
                Self::json(json!({"permission": "deny", "continue": false, "user_message": reason}))
            }
        };
        Self { stderr: reason + "\n", is_failure: true, ..reply }
    }

    /// In ASCII, because Gemini decodes its input chunk by chunk and would split a character.
    fn json(value: Value) -> Self {
        let mut stdout = String::new();
        for character in value.to_string().chars() {
            match character {
                '\0'..='\x7f' => stdout.push(character),
                _ => stdout.extend(
                    character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
                ),
            }
        }
        Self { stdout: stdout + "\n", ..Self::default() }
    }
}

fn decision(event: &Event, decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": event.name,
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}
