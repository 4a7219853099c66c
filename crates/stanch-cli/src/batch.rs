//! `stanch batch`: many texts, as JSON Lines.

use std::path::PathBuf;

use anyhow::Result;
use stanch::report::{Case, VerdictReport};
use stanch::{Context, Firewall, Source};

use crate::options::{FirewallArgs, Threads, named};
use crate::{exit::Exit, lines};

#[derive(clap::Args)]
#[command(after_help = "Each line is an object with \"text\", and optionally \"id\", \"source\", \
    \"available_tools\", \"user_task\" and \"system_prompt\".\n\
    Exit codes: 0, or 3 if any line could not be scanned")]
pub struct Args {
    /// JSON Lines [default: standard input]
    file: Option<PathBuf>,
    /// Treat every line as this source [default: its "source", else user_direct]
    #[arg(long, value_parser = named::<Source>(), ignore_case = true)]
    source: Option<Source>,
    /// Make "safe_text" the text without its flagged passages, whatever the decision
    #[arg(long)]
    redact: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    firewall: FirewallArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let firewall = args.firewall.firewall()?;
    let scan = if args.redact { Firewall::scan_and_redact } else { Firewall::scan };
    let answer = |case: &Case, json: &mut Vec<u8>| {
        let context = Context { source: args.source.unwrap_or(case.source), ..case.context() };
        let verdict = scan(&firewall, &case.text, &context)?;
        let report = VerdictReport::new(&case.text, &verdict).with_id(&case.id);
        Ok(serde_json::to_writer(json, &report)?)
    };
    lines::answer_each(args.file.as_deref(), args.threads.count(), answer)
}
