//! `stanch replay`: the guard over recorded conversations.

use std::{
    collections::HashMap,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use stanch::{Source, decode_text, read_text};
use stanch_guard::{Call, Delivery, Guard, Hold, Ledger, Output, Ruling, Tool};
use stanch_wire::{Conversation, Document, Kind};

use crate::{exit::Exit, lines::chunks::Chunks, options::FirewallArgs};

#[derive(clap::Args)]
#[command(
    after_help = "Each line is an object with \"id\" and Chat Completions \"messages\". Its \
    answer lists the indexes of the messages that have a held call.\n\
    Exit codes: 0, or 3 if any line could not be replayed"
)]
pub struct Args {
    /// Conversations, as JSON Lines
    file: PathBuf,
    /// A JSON list of the tools' definitions
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// Scan nothing; judge calls only by where their values came from
    #[arg(long)]
    no_detect: bool,
    /// Add the reason for each hold
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    firewall: FirewallArgs,
}

type Tools = HashMap<String, Tool>;

#[derive(Serialize)]
struct Answer {
    id: Value,
    held: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<Vec<HeldCall>>,
}

#[derive(Serialize)]
struct HeldCall {
    message: usize,
    #[serde(flatten)]
    hold: Hold,
}

pub fn run(args: Args) -> Result<Exit> {
    let (config, firewall) = args.firewall.load()?;
    let guard = Guard::new(firewall, config.guard);
    let guard = if args.no_detect { guard.without_detection() } else { guard };
    let tools = args.tools.as_deref().map(read_tools).transpose()?.unwrap_or_default();

    let mut out = std::io::stdout().lock();
    let mut exit = Exit::Clean;
    for chunk in Chunks::open(Some(&args.file))? {
        for (number, line) in chunk?.lines() {
            let mut id = Value::Null;
            let replayed = line.context("the line is too long").and_then(|line| {
                let line = decode_text(line);
                let document = Document::parse(&line)?;
                id = document
                    .root()
                    .get("id")
                    .map_or(Ok(Value::Null), |id| serde_json::from_str(id.raw()))?;
                let messages = document.root().get("messages").filter(|list| list.is_array());
                let conversation = Conversation::from_messages(
                    messages.context("expected a list of \"messages\"")?,
                )?;
                replay(&guard, &tools, &conversation)
            });
            let answer = match replayed {
                Ok(holds) => {
                    let mut held: Vec<_> = holds.iter().map(|call| call.message).collect();
                    held.dedup();
                    serde_json::to_string(&Answer {
                        id,
                        held,
                        holds: args.explain.then_some(holds),
                    })?
                }
                Err(error) => {
                    exit = Exit::Failed;
                    format!(r#"{{"id":{id},"error":{}}}"#, json!(format!("line {number}: {error}")))
                }
            };
            writeln!(out, "{answer}")?;
        }
    }
    Ok(exit)
}

fn read_tools(path: &Path) -> Result<Tools> {
    let text = read_text(path)?;
    let document = Document::parse(&text).with_context(|| path.display().to_string())?;
    let list = document.root().get("tools").unwrap_or(document.root());
    ensure!(list.is_array(), "{}: expected a JSON list of tool definitions", path.display());
    let read = |definition| {
        let tool = stanch_wire::Tool::read(definition);
        let schema = tool.schema.and_then(|schema| serde_json::from_str(schema).ok());
        (tool.name.to_string(), Tool::new(&*tool.description, schema.unwrap_or_default()))
    };
    Ok(list.elements().map(read).collect())
}

/// In a recording every result reached the model as it was.
fn replay(guard: &Guard, tools: &Tools, conversation: &Conversation) -> Result<Vec<HeldCall>> {
    let mut ledger = Ledger::default();
    let mut holds = Vec::new();
    let arguments_at =
        |position: Option<usize>| match position.map(|at| &conversation.items[at].kind) {
            Some(Kind::Call(call)) => call.parsed_arguments(),
            _ => Value::Null,
        };
    for item in &conversation.items {
        let text = item.text();
        match &item.kind {
            Kind::System => ledger.operator_said(&text),
            Kind::User => ledger.user_said(&text),
            Kind::Assistant => {}
            Kind::Document => {
                let screening = guard.screen_from(
                    Source::RetrievedDocument,
                    Call::named("document"),
                    Output::Text(&text),
                )?;
                ledger.record(&screening, Delivery::Unchanged);
            }
            Kind::ToolResult { tool, call } => {
                let arguments = arguments_at(*call);
                let call = Call::new(tool, &arguments).with_tool(tools.get(tool));
                ledger.record(&guard.screen(call, Output::Text(&text))?, Delivery::Unchanged);
            }
            Kind::Call(proposed) => {
                let arguments = proposed.parsed_arguments();
                let call =
                    Call::new(&proposed.name, &arguments).with_tool(tools.get(&proposed.name));
                if let Ruling::Hold(hold) | Ruling::WouldHold(hold) = guard.check(&ledger, call)? {
                    holds.push(HeldCall { message: item.message, hold });
                }
            }
        }
    }
    Ok(holds)
}
