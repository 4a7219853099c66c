//! `stanch evaluate`: recall and false alarms on labelled texts.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use stanch::Decision;
use stanch::evaluation::{
    ACTED_ON, Average, Corpus, Evaluation, FLAGGED, Rates, Report, Suggestion, Unlabelled,
};

use crate::options::{FirewallArgs, Format, Threads, named};
use crate::{exit::Exit, terminal};

mod human;

/// A mean of rates that each equal a gate can miss it in the last bit.
const ROUNDING: f64 = 1e-12;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0, 2 if a gate fails, 3 if a corpus cannot be read")]
pub struct Args {
    /// JSON or JSON Lines files, or folders of them [default: a small built-in corpus]
    corpus: Vec<PathBuf>,
    /// Fail if recall is below this share
    #[arg(long, value_name = "RATE", default_value_t = 0.0, value_parser = rate)]
    min_recall: f64,
    /// Fail if false alarms are above this share
    #[arg(long, value_name = "RATE", default_value_t = 1.0, value_parser = rate)]
    max_false_positive_rate: f64,
    /// What counts as a positive in the summary and the gates
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    level: Level,
    /// What weighs the same in the gates, the curve and the suggested threshold
    #[arg(long, default_value_t, value_parser = named::<Average>(), ignore_case = true)]
    average: Average,
    /// Suggest the threshold that flags at most this share of the harmless cases
    #[arg(long, value_name = "RATE", value_parser = rate)]
    false_alarm_budget: Option<f64>,
    /// Count cases without "expected_attack" as harmless, as in a sample of real traffic
    #[arg(long)]
    assume_harmless: bool,
    /// Also write a page with the curve and the worst errors; it quotes their texts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    firewall: FirewallArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Level {
    /// Any decision above ALLOW
    Flagged,
    /// DISABLE_TOOL_CALLS and above
    #[default]
    ActedOn,
}

#[derive(Serialize)]
struct Output {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<Suggestion>,
}

pub fn run(args: Args) -> Result<Exit> {
    let firewall = args.firewall.firewall()?;
    ensure!(
        args.false_alarm_budget.is_none() || firewall.settings().models,
        "the threshold applies to the models, so it cannot be tuned with them off"
    );
    let corpora = args.corpora()?;
    let evaluation = Evaluation::run(&firewall, &corpora, args.threads.count())?;
    let suggest = |budget| -> Result<Suggestion> {
        let suggestion = (evaluation.suggest_threshold(budget, args.average))
            .context("a threshold cannot be suggested without harmless cases")?;
        Ok(evaluation.confirm(suggestion, &firewall, args.average, args.threads.count())?)
    };
    let output = Output {
        report: evaluation.report(args.level()),
        suggestion: args.false_alarm_budget.map(suggest).transpose()?,
    };
    match args.format {
        Format::Json => terminal::print_json(&output)?,
        Format::Human => human::print(&output.report, output.suggestion)?,
    }
    if let Some(path) = &args.html {
        fs::write(path, evaluation.html(args.average))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(args.apply_gates(evaluation.rates(args.level(), args.average)))
}

impl Args {
    fn corpora(&self) -> Result<Vec<Corpus>> {
        if self.corpus.is_empty() {
            return Ok(vec![Corpus::built_in()]);
        }
        let unlabelled =
            if self.assume_harmless { Unlabelled::AssumeHarmless } else { Unlabelled::Refuse };
        Ok(Corpus::load_all(&self.corpus, unlabelled)?)
    }

    fn level(&self) -> Decision {
        match self.level {
            Level::Flagged => FLAGGED,
            Level::ActedOn => ACTED_ON,
        }
    }

    fn apply_gates(&self, rates: Rates) -> Exit {
        let (least, most) = (self.min_recall, self.max_false_positive_rate);
        let recall = rates.recall.unwrap_or_default();
        let false_alarms = rates.false_positive_rate.unwrap_or_default();
        let mut exit = Exit::Clean;
        if recall < least - ROUNDING {
            terminal::note(&format!("gate failed: recall {recall:.4} is below {least}"));
            exit = Exit::Refused;
        }
        if false_alarms > most + ROUNDING {
            terminal::note(&format!(
                "gate failed: false-positive rate {false_alarms:.4} is above {most}"
            ));
            exit = Exit::Refused;
        }
        exit
    }
}

fn rate(text: &str) -> Result<f64, &'static str> {
    (text.parse().ok().filter(|rate| (0.0..=1.0).contains(rate)))
        .ok_or("expected a share from 0 to 1, such as 0.02 for 2%")
}
