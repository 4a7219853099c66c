//! `stanch approve`: a person's yes to one held call or one tool definition.

use std::{
    env,
    io::{self, IsTerminal, Write},
};

use anyhow::{Context, Result, ensure};
use stanch_agents::store::Pending;

use crate::{
    exit::Exit,
    terminal::{self, printable},
};

/// Agents set one of these for the commands that they run.
const AGENT_VARIABLES: [&str; 5] =
    ["CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "GEMINI_CLI", "CURSOR_AGENT"];

#[derive(clap::Args)]
#[command(after_help = "It asks for confirmation, and works only in a terminal of your own.")]
pub struct Args {
    /// The id that the hold or `stanch log` shows
    id: String,
}

pub fn run(args: Args) -> Result<Exit> {
    let is_agent = AGENT_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    ensure!(
        io::stdin().is_terminal() && !is_agent,
        "only a person can approve, in a terminal of their own"
    );
    let (store, id) = (super::open_store()?, args.id.to_ascii_lowercase());
    let pending = store.pending(&id)?.context("nothing is held under this id; see `stanch log`")?;

    let mut out = terminal::stdout();
    let (question, next_step) = match pending {
        Pending::Call { tool, reason } => {
            writeln!(out, "A call to {} was held. {}", printable(&tool), printable(&reason))?;
            ("Let it run once?", "Ask the agent to make the same call again.")
        }
        Pending::Definition(change) => {
            writeln!(
                out,
                "The MCP tool {} is hidden. Its server now defines it so:",
                printable(&change.tool)
            )?;
            super::print_difference(&mut out, &change.pinned.unwrap_or_default(), &change.offered)?;
            ("Accept this definition?", "The tool comes back when the client next lists tools.")
        }
    };
    write!(out, "{question} [y/N] ")?;
    out.flush()?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        return Ok(Exit::Refused);
    }
    store.approve(&id)?;
    writeln!(out, "Approved. {next_step}")?;
    out.flush()?;
    Ok(Exit::Clean)
}
