//! `stanch rules`: what the rules are, and whether a rule file works.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use serde::Serialize;
use stanch::RuleFile;
use stanch::rules::{self, Rule};

use crate::exit::Exit;
use crate::options::{FirewallArgs, Format};
use crate::terminal::{self, BAD, GOOD, printable};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the rules that run, custom ones included
    List {
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: Format,
        #[command(flatten)]
        firewall: FirewallArgs,
    },
    /// Compile rule files and run their examples
    #[command(after_help = "Exit codes: 0, 2 if an example fails, 3 if a file is broken")]
    Check {
        /// YAML rule files [default: the built-in ones and those in use]
        files: Vec<PathBuf>,
        #[command(flatten)]
        firewall: FirewallArgs,
    },
}

#[derive(Serialize)]
struct Listed<'a> {
    id: &'a str,
    category: &'a str,
    severity: f64,
    description: &'a str,
    built_in: bool,
}

pub fn run(command: Command) -> Result<Exit> {
    match command {
        Command::List { format, firewall } => list(firewall.firewall()?.rules().collect(), format),
        Command::Check { files, firewall } => check(&files, &firewall),
    }
}

fn list(rules: Vec<&Rule>, format: Format) -> Result<Exit> {
    if format == Format::Json {
        let listed = rules.iter().map(
            |&&Rule { ref id, ref category, severity, ref description, built_in, .. }| Listed {
                id,
                category,
                severity,
                description,
                built_in,
            },
        );
        terminal::print_json(&listed.collect::<Vec<_>>())?;
        return Ok(Exit::Clean);
    }
    let id_width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let category_width = rules.iter().map(|rule| rule.category.len()).max().unwrap_or_default();
    let mut out = terminal::stdout();
    for rule in rules {
        let [id, category, description] =
            [&rule.id, &rule.category, &rule.description].map(|text| printable(text));
        writeln!(
            out,
            "{id:id_width$}  {:.2}  {category:category_width$}  {description}",
            rule.severity
        )?;
    }
    out.flush()?;
    Ok(Exit::Clean)
}

fn check(paths: &[PathBuf], options: &FirewallArgs) -> Result<Exit> {
    // Loading them beside the other rules also finds an id that is already taken.
    let mut options = options.clone();
    options.rules.extend_from_slice(paths);
    let firewall = options.firewall()?;
    let in_use = &firewall.settings().rule_files;
    let files: Vec<RuleFile> = match paths.len() {
        0 => [&rules::built_in_files()[..], in_use].concat(),
        named => in_use[in_use.len() - named..].to_vec(),
    };
    let mut exit = Exit::Clean;
    for file in &files {
        let rules::Checked { rules, examples, failures } = rules::check(file)?;
        let (label, style) = if failures.is_empty() { ("OK", GOOD) } else { ("FAILED", BAD) };
        let (name, passed) = (printable(&file.name), examples - failures.len());
        let summary = format!("rules: {rules}, examples that pass: {passed} of {examples}");
        writeln!(anstream::stdout(), "{style}[{label}]{style:#} {name} ({summary})")?;
        for failure in failures {
            terminal::print_error(&failure.into());
            exit = Exit::Refused;
        }
    }
    Ok(exit)
}
