//! `stanch challenge`: puzzles that a server sets for an agent.

use std::{ffi::OsString, io::Write, path::Path};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use stanch::challenge::{Validation, validate};
use stanch::report::Case;

use crate::options::{FirewallArgs, Format, Threads};
use crate::terminal::{self, BAD, GOOD, printable};
use crate::{exit::Exit, input, lines};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Admit a puzzle only if it is nothing but a puzzle
    #[command(after_help = "Exit codes: 0 safe, 2 refused, 3 could not read. \
        With --jsonl: 0, or 3 if any line could not be read")]
    Validate(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The puzzle, or the server's whole JSON reply; with --jsonl, a file [default: standard input]
    text: Option<OsString>,
    /// Read {"id", "text"} lines, and write {"id", "safe", "reason", "score"} lines
    #[arg(long)]
    jsonl: bool,
    #[arg(long, value_enum, default_value_t, ignore_case = true, conflicts_with = "jsonl")]
    format: Format,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    firewall: FirewallArgs,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a Value,
    safe: bool,
    reason: Option<String>,
    score: f64,
}

pub fn run(Command::Validate(args): Command) -> Result<Exit> {
    let firewall = args.firewall.firewall()?;
    if args.jsonl {
        let answer = |case: &Case, json: &mut Vec<u8>| {
            let Validation { safe, reason, score, .. } = validate(&firewall, &case.text);
            Ok(serde_json::to_writer(json, &Line { id: &case.id, safe, reason, score })?)
        };
        return lines::answer_each(args.text.as_ref().map(Path::new), args.threads.count(), answer);
    }
    let validation = validate(&firewall, &input::text_or_stdin(args.text)?);
    let mut out = terminal::stdout();
    match (args.format, &validation.reason) {
        (Format::Json, _) => terminal::print_json(&validation)?,
        (Format::Human, None) => writeln!(out, "{GOOD}[SAFE]{GOOD:#} It is only a puzzle")?,
        (Format::Human, Some(why)) => writeln!(out, "{BAD}[REFUSED]{BAD:#} {}", printable(why))?,
    }
    out.flush()?;
    Ok(if validation.safe { Exit::Clean } else { Exit::Refused })
}
