//! `stanch check`: one text.

use std::{ffi::OsString, io::Write};

use anyhow::{Result, ensure};
use stanch::{Context, Source, Trust, Verdict, report::VerdictReport};

use crate::exit::Exit;
use crate::options::{FirewallArgs, Format, Tools, named};
use crate::{input, snippet, terminal};

const FINDINGS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The text [default: standard input]
    text: Option<OsString>,
    /// Where the text came from
    #[arg(long, default_value_t, value_parser = named::<Source>(), ignore_case = true)]
    source: Source,
    #[command(flatten)]
    tools: Tools,
    /// What the user asked for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// The application's system prompt, as context; it is not scanned
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    system_prompt: Option<String>,
    /// Whether you vouch for the text; trust never softens a critical finding
    #[arg(long, default_value_t, value_parser = named::<Trust>(), ignore_case = true)]
    trust: Trust,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    firewall: FirewallArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let firewall = args.firewall.firewall()?;
    let from_stdin = args.text.as_ref().is_none_or(|text| text == "-");
    let text = input::text_or_stdin(args.text)?;
    // An empty pipe usually means that the command before it failed.
    ensure!(!from_stdin || !text.trim().is_empty(), "no input provided (empty stdin)");
    let context = Context {
        source: args.source,
        available_tools: &args.tools.names(),
        user_task: args.task.as_deref().unwrap_or_default(),
        system_prompt: args.system_prompt.as_deref().unwrap_or_default(),
        trust: args.trust,
    };
    let verdict = firewall.scan(&text, &context)?;
    match args.format {
        Format::Json => terminal::print_json(&VerdictReport::new(&text, &verdict))?,
        Format::Human => print_human(&text, &verdict)?,
    }
    Ok(verdict.decision.into())
}

fn print_human(text: &str, verdict: &Verdict) -> Result<()> {
    let Verdict { decision, l4_decision, risk_score, mode, findings, .. } = verdict;
    let mut out = terminal::stdout();
    writeln!(out, "{}", snippet::headline(*decision))?;
    writeln!(out, "  Score: {risk_score:.3} (mode: {mode})")?;
    if !findings.is_empty() {
        writeln!(out, "  Matches: {}", findings.len())?;
        snippet::write_findings(&mut out, "input", text, findings, FINDINGS_SHOWN)?;
    }
    let models = if verdict.diagnostics.ml_score.is_some() { "and models" } else { "only" };
    writeln!(out, "  Engine: stanch (rules {models})")?;
    if l4_decision != decision {
        writeln!(out, "  Raw L4 decision: {l4_decision} (filtered by mode '{mode}')")?;
    }
    Ok(out.flush()?)
}
