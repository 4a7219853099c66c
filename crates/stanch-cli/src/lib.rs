//! The `stanch` command. Each subcommand is a module with `Args` and `run`, and only translates.

use std::{ffi::OsString, io, panic};

use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::Exit;

mod agents;
mod batch;
mod challenge;
mod check;
mod evaluate;
mod exit;
mod input;
mod lines;
mod options;
mod position;
mod replay;
mod rules;
mod scan;
mod serve;
mod snippet;
mod terminal;

/// A local prompt-injection firewall: screens what a model reads, and gates what it then does.
#[derive(Parser)]
#[command(name = "stanch", bin_name = "stanch", version, propagate_version = true)]
#[command(after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Screen one text, or standard input
    Check(check::Args),
    /// Screen files and folders
    Scan(scan::Args),
    /// Screen JSON Lines: one verdict for each line, in order
    Batch(batch::Args),
    /// Measure recall and false alarms on labelled texts
    Evaluate(evaluate::Args),
    /// Show the rules, or test a rule file
    #[command(subcommand)]
    Rules(rules::Command),
    /// Screen a puzzle that a server sets for an agent
    #[command(subcommand)]
    Challenge(challenge::Command),
    #[command(flatten)]
    Agents(agents::Command),
    /// Run the action guard over recorded conversations
    Replay(replay::Args),
    /// Serve the scan API, the LLM proxy and the playground
    Serve(serve::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Batch(args) => batch::run(args),
            Self::Evaluate(args) => evaluate::run(args),
            Self::Rules(command) => rules::run(command),
            Self::Challenge(command) => challenge::run(command),
            Self::Agents(command) => agents::run(command),
            Self::Replay(args) => replay::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

/// Runs the command line `args`, whose first item is the program's name, and returns its exit code.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let command = match Cli::try_parse_from(args) {
        Ok(cli) => cli.command,
        Err(usage) => {
            // There is nowhere left to report a closed pipe.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    // A panic has printed its own message by the time it is caught.
    let exit = match panic::catch_unwind(panic::AssertUnwindSafe(|| command.run())) {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            terminal::print_error(&error);
            Exit::Failed
        }
        Err(_) => Exit::Failed,
    };
    // Nothing else flushes when the caller is Python rather than `main`.
    io::Write::flush(&mut io::stdout()).map_or(Exit::Failed, |()| exit).code()
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "stanch", &mut script);
    io::Write::write_all(&mut io::stdout(), &script)?;
    Ok(Exit::Clean)
}
