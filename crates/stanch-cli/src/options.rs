//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::{fmt::Debug, fs, num::NonZeroUsize, str::FromStr};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use stanch::config::{self, Config};
use stanch::{Firewall, Mode, RuleFile, Settings};
use strum::VariantNames;

use crate::terminal;

/// What shapes the firewall. A flag overrides the config file.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Firewall")]
pub struct FirewallArgs {
    /// Config file [default: $STANCH_CONFIG, else ~/.config/stanch/stanch.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Add the rules in a YAML file; may be repeated
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    /// How strictly decisions are enforced [default: block]
    #[arg(long, value_parser = named::<Mode>(), ignore_case = true)]
    pub mode: Option<Mode>,
    /// Use the rules alone: faster, and misses most reworded attacks
    #[arg(long)]
    pub no_models: bool,
    /// The risk score from which the models flag a text [default: 0.3]
    #[arg(long, value_name = "SCORE", value_parser = threshold)]
    pub threshold: Option<f64>,
}

impl FirewallArgs {
    pub fn firewall(&self) -> Result<Firewall> {
        Ok(self.load()?.1)
    }

    /// The config file and the firewall that it and the flags describe.
    pub fn load(&self) -> Result<(Config, Firewall)> {
        let config = Config::discover(self.config.as_deref())?;
        if self.config.is_none() {
            note_unused_config(Path::new(config::FILE_NAME), &config);
        }
        let firewall = config.firewall(self.apply(config.settings()?)?)?;
        Ok((config, firewall))
    }

    fn apply(&self, mut settings: Settings) -> Result<Settings> {
        for path in &self.rules {
            settings.rule_files.push(RuleFile::read(path)?);
        }
        settings.mode = self.mode.unwrap_or(settings.mode);
        settings.models &= !self.no_models;
        settings.threshold = self.threshold.unwrap_or(settings.threshold);
        Ok(settings)
    }
}

/// Tells the user when `candidate` exists and is not the config in use, lest they think it applies.
pub fn note_unused_config(candidate: &Path, in_use: &Config) {
    let Ok(real) = fs::canonicalize(candidate) else { return };
    if in_use.path().and_then(|path| fs::canonicalize(path).ok()) != Some(real) {
        let path = candidate.display();
        terminal::note(&format!(
            "{path} is not used, because a project's own file could switch protection off; \
             if you trust it, pass --config {path}"
        ));
    }
}

#[derive(clap::Args)]
pub struct Tools {
    /// The tools that the model can call, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tools: Vec<String>,
}

impl Tools {
    /// A stray comma names no tool.
    pub fn names(&self) -> Vec<String> {
        self.tools.iter().filter(|name| !name.trim().is_empty()).cloned().collect()
    }
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Threads {
    /// How many threads scan; the results do not depend on it [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Threads {
    pub fn count(self) -> NonZeroUsize {
        self.threads.unwrap_or_else(stanch::parallel::default_threads)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

/// Parses one of the library's enums, so that help and completions list its names.
pub fn named<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err: Debug> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS)
        .map(|name| name.parse().expect("the name is one of the enum's own"))
}

fn threshold(text: &str) -> Result<f64> {
    Ok(Settings::checked_threshold(text.parse()?)?)
}
