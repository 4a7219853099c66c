//! `stanch scan`: files and folders, as a linter reads them.

use std::{collections::HashSet, fs, io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use stanch::config::{self, Config};
use stanch::{Context, Firewall, Source, parallel};

use crate::options::{self, FirewallArgs, Threads, Tools, named};
use crate::{exit::Exit, terminal};
use outcome::{Outcome, Skipped};

mod file;
mod human;
mod json;
mod kind;
mod outcome;
mod sarif;
mod walk;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Treat every file as this source [default: chosen by each file's name]
    #[arg(long, value_parser = named::<Source>(), ignore_case = true)]
    source: Option<Source>,
    #[command(flatten)]
    tools: Tools,
    /// Also scan what .gitignore excludes, as you should for a stranger's repository
    #[arg(long)]
    no_ignore: bool,
    /// Exit 1 on a warning too, and 3 if a binary file or a link was not fully scanned
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    firewall: FirewallArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Sarif,
}

pub fn run(args: Args) -> Result<Exit> {
    let (config, firewall) = args.firewall.load()?;
    args.note_unused_configs(&config);
    let outcome = args.scan(&firewall)?;
    match args.format {
        Format::Human => {
            let mut out = terminal::stdout();
            human::write(&mut out, &outcome)?;
            out.flush()?;
        }
        Format::Json => terminal::print_json(&json::report(&outcome))?,
        Format::Sarif => terminal::print_json(&sarif::log(&outcome))?,
    }
    for Skipped { path, reason } in outcome.failures() {
        terminal::print_error(&anyhow::anyhow!("{}: {reason}", path.display()));
    }
    ensure!(!outcome.is_empty(), "no file was scanned");
    Ok(outcome.exit(args.strict))
}

impl Args {
    fn scan(&self, firewall: &Firewall) -> Result<Outcome> {
        let (files, skipped) = walk::find_files(&self.paths, !self.no_ignore);
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} files, {eta} left")?;
        // It draws only on a terminal.
        let progress = ProgressBar::new(files.len() as u64).with_style(style);
        let named: HashSet<_> = self.paths.iter().map(|path| walk::tidy(path)).collect();
        let tools = self.tools.names();
        let scan_one = |path: &PathBuf| {
            let source = self.source.unwrap_or_else(|| kind::source_of(path));
            let context = Context { available_tools: &tools, ..Context::from(source) };
            let outcome = file::scan(firewall, path, &context, named.contains(path.as_path()));
            progress.inc(1);
            outcome
        };
        let parts = parallel::map(&files, self.threads.count(), scan_one);
        progress.finish_and_clear();
        Ok(Outcome::merge(parts.into_iter().chain([Outcome { skipped, ..Outcome::default() }])))
    }

    fn note_unused_configs(&self, in_use: &Config) {
        // The working folder's has been mentioned already.
        let working_folder = fs::canonicalize(".").ok();
        for folder in self.paths.iter().filter(|path| path.is_dir()) {
            if self.firewall.config.is_none() && fs::canonicalize(folder).ok() != working_folder {
                options::note_unused_config(&folder.join(config::FILE_NAME), in_use);
            }
        }
    }
}
