//! Reads each client's events into one shape.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use stanch_guard::Call;
use stanch_wire::Document;

use super::Hook;
use crate::{Client, store::Conversation};

pub(super) struct Event {
    /// Whose dialect the reply must be in.
    pub client: Client,
    /// The client's name for the event.
    pub name: String,
    pub conversation: Conversation,
    pub tool: String,
    pub arguments: Value,
    pub kind: Kind,
}

pub(super) enum Kind {
    Start {
        has_history: bool,
    },
    /// `typed` is a person's own text. `relayed` came from files, timers or other agents.
    Prompt {
        typed: Option<String>,
        relayed: Option<String>,
    },
    Before {
        can_ask: bool,
        is_rehearsal: bool,
    },
    After {
        output: Value,
        can_replace: bool,
        is_error: bool,
    },
    /// Cursor shows a file before the model gets it.
    Reading {
        content: Value,
    },
    /// Nothing to do: another event covers it, or it carries nothing.
    Other,
}

impl Event {
    pub fn parse(hook: &Hook, input: &str) -> Result<Self> {
        let mut input = Fields(Document::parse(input)?.root().to_tree()?);
        let name = input.text("hook_event_name").context("the event has no hook_event_name")?;
        // Cursor also runs the hooks in Claude Code's settings.
        let client =
            if input.0.get("cursor_version").is_some() { Client::Cursor } else { hook.client };
        let conversation = Conversation {
            client: client.into(),
            name: (input.text("conversation_id").or_else(|| input.text("session_id")))
                .context("the event names no session")?,
            workspace: (input.0["workspace_roots"][0].as_str().map(str::to_owned))
                .or_else(|| input.text("cwd")),
        };
        let (tool, arguments) = call(client, &name, &mut input);
        let kind = kind(hook, client, &name, &tool, &mut input)?;
        if matches!(kind, Kind::Before { .. }) && (tool.is_empty() || arguments.is_null()) {
            bail!("the event has no tool_name or no tool_input");
        }
        Ok(Self { client, name, conversation, tool, arguments, kind })
    }

    pub fn call(&self) -> Call<'_> {
        Call::new(&self.tool, &self.arguments).in_workspace(self.conversation.workspace.as_deref())
    }
}

struct Fields(Value);

impl Fields {
    fn text(&self, key: &str) -> Option<String> {
        self.0.get(key)?.as_str().map(str::to_owned)
    }

    fn take(&mut self, key: &str) -> Value {
        self.0.get_mut(key).map(Value::take).unwrap_or_default()
    }

    /// A value that must be there, lest a result pass unseen under another name.
    fn require(&mut self, key: &str) -> Result<Value> {
        self.0.get_mut(key).map(Value::take).with_context(|| format!("the event has no {key}"))
    }
}

/// The tool's name and arguments, the same in every event about one call.
fn call(client: Client, event: &str, input: &mut Fields) -> (String, Value) {
    let name = input.text("tool_name").unwrap_or_default();
    let arguments = input.take("tool_input");
    let mcp = &input.0["mcp_context"];
    match (client, event) {
        (Client::Gemini, _) => match mcp["server_name"].as_str().zip(mcp["tool_name"].as_str()) {
            Some((server, tool)) => (format!("mcp__{server}__{tool}"), arguments),
            None => (name, arguments),
        },
        (Client::Cursor, "beforeShellExecution" | "afterShellExecution") => (
            "Shell".into(),
            input.text("command").map(|command| json!({"command": command})).unwrap_or_default(),
        ),
        (Client::Cursor, "beforeReadFile") => {
            ("Read".into(), json!({"file_path": input.take("file_path")}))
        }
        (Client::Cursor, "beforeMCPExecution" | "afterMCPExecution") => {
            (format!("MCP:{name}"), unpacked(arguments))
        }
        (Client::Cursor, _) if name == "Shell" && arguments["command"].is_string() => {
            (name, json!({"command": arguments["command"]}))
        }
        (Client::Cursor, _) => (name, unpacked(arguments)),
        _ => (name, arguments),
    }
}

fn kind(hook: &Hook, client: Client, event: &str, tool: &str, input: &mut Fields) -> Result<Kind> {
    let before = |can_ask| Kind::Before { can_ask, is_rehearsal: false };
    let after = |output, can_replace| Kind::After { output, can_replace, is_error: false };
    let failure = |output| Kind::After { output, can_replace: false, is_error: true };
    let is_mcp = tool.starts_with("MCP:");
    Ok(match event {
        "SessionStart" => Kind::Start {
            has_history: matches!(
                input.text("source").as_deref(),
                Some("resume" | "compact" | "fork")
            ),
        },
        "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => prompt(input)?,
        "PreToolUse" => Kind::Before {
            // In these modes nobody is there to be asked.
            can_ask: client == Client::Claude
                && !matches!(
                    input.text("permission_mode").as_deref(),
                    Some("bypassPermissions" | "dontAsk")
                ),
            is_rehearsal: input.0["review_only"] == true,
        },
        // Gemini's "ask" would override a deny in the user's own policy.
        "BeforeTool" => before(false),
        "preToolUse" if is_mcp || tool == "Shell" => match hook.is_paired {
            true => Kind::Other,
            false => Kind::Before { can_ask: false, is_rehearsal: true },
        },
        "preToolUse" => before(false),
        "beforeShellExecution" | "beforeMCPExecution" => before(true),
        "beforeReadFile" => Kind::Reading { content: input.require("content")? },
        "PostToolUse" => after(input.require("tool_response")?, true),
        "PostToolUseFailure" => failure(input.require("error")?),
        "AfterTool" => gemini_result(&input.require("tool_response")?),
        "postToolUse" => after(unpacked(input.require("tool_output")?), is_mcp),
        "postToolUseFailure"
            if input.text("failure_type").as_deref() == Some("permission_denied") =>
        {
            Kind::Other
        }
        "postToolUseFailure" => failure(input.take("error_message")),
        "afterShellExecution" => after(input.require("output")?, false),
        "afterMCPExecution" => after(unpacked(input.require("result_json")?), false),
        _ if !tool.is_empty() && event != "PermissionRequest" => {
            bail!("stanch does not know this tool event")
        }
        _ => Kind::Other,
    })
}

fn prompt(input: &Fields) -> Result<Kind> {
    /// Gemini puts the files that a prompt names with `@` into the prompt, after this line.
    const FILES_FOLLOW: &str = "--- Content from referenced files ---";
    let text = input.text("prompt").context("the event has no prompt")?;
    let is_from_person = matches!(input.text("source").as_deref(), None | Some("user" | "sdk"))
        && input.text("agent_id").is_none();
    let (typed, relayed) = match text.split_once(FILES_FOLLOW) {
        _ if !is_from_person => (None, Some(text)),
        Some((typed, files)) => (Some(typed.to_owned()), Some(files.to_owned())),
        None => (Some(text), None),
    };
    Ok(Kind::Prompt { typed, relayed })
}

/// Cursor sends some objects as JSON in a string.
fn unpacked(value: Value) -> Value {
    let parsed = value.as_str().and_then(|text| Document::parse(text).ok()?.root().to_tree().ok());
    parsed.unwrap_or(value)
}

/// The text that Gemini's model would read. Only text can replace it.
fn gemini_result(response: &Value) -> Kind {
    fn collect(content: &Value, texts: &mut Vec<String>) {
        match content {
            Value::String(text) => texts.push(without_wrapper(text)),
            Value::Array(parts) => parts.iter().for_each(|part| collect(part, texts)),
            Value::Null => {}
            part if part.get("inlineData").is_some() && part.get("text").is_none() => {}
            part => match part.get("text") {
                Some(text) => collect(text, texts),
                None => texts.push(part.to_string()),
            },
        }
    }
    let mut texts = Vec::new();
    collect(response.get("llmContent").unwrap_or(response), &mut texts);
    collect(&response["error"]["message"], &mut texts);
    texts.dedup();
    Kind::After {
        output: texts.join("\n").into(),
        can_replace: true,
        is_error: !response["error"].is_null(),
    }
}

/// Gemini's own tags around a result look like a forged delimiter. What the opening tag says is kept.
fn without_wrapper(text: &str) -> String {
    let inside = text
        .trim()
        .strip_prefix("<untrusted_context")
        .and_then(|rest| rest.strip_suffix("</untrusted_context>"));
    inside.map_or_else(|| text.to_owned(), |inside| inside.replacen('>', "", 1).trim().to_owned())
}
