//! `stanch log`: what was caught and held.

use std::io::Write;

use anyhow::Result;

use crate::{
    exit::Exit,
    options::Format,
    terminal::{self, CAUTION, printable, printable_start},
};

#[derive(clap::Args)]
pub struct Args {
    /// How many of the latest events to show
    #[arg(short = 'n', long, default_value_t = 50)]
    count: u32,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Exit> {
    let events = super::open_store()?.logged(args.count)?;
    if args.format == Format::Json {
        terminal::print_json(&serde_json::json!({"version": 1, "events": events}))?;
        return Ok(Exit::Clean);
    }
    let mut out = terminal::stdout();
    if events.is_empty() {
        writeln!(out, "Nothing has been caught or held.")?;
    }
    for line in events {
        let (tool, detail) = (printable_start(&line.tool, 64), printable(&line.detail));
        let id = line.hold.map(|id| format!(" [{id}]")).unwrap_or_default();
        writeln!(
            out,
            "{} {:<6} {CAUTION}{:<10}{CAUTION:#} {tool}{id} {detail}",
            line.time, line.client, line.event
        )?;
    }
    out.flush()?;
    Ok(Exit::Clean)
}
