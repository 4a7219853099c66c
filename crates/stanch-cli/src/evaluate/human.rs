//! An evaluation for the terminal: promptlint's lines, then tables.

use std::io::{self, Write};

use stanch::evaluation::{FLAGGED, GroupReport, Report, Suggestion};

use crate::terminal::{self, printable};

const IDS_SHOWN: usize = 20;
const COLUMN_WIDTHS: [usize; 6] = [9, 10, 10, 14, 10, 14];

pub fn print(report: &Report, suggestion: Option<Suggestion>) -> io::Result<()> {
    let mut out = terminal::stdout();
    write_summary(&mut out, report)?;
    write_table(&mut out, "file", &report.file_rows())?;
    if report.languages.len() > 1 {
        write_table(&mut out, "language", &report.languages)?;
    }
    if let Some(suggestion) = suggestion {
        write_suggestion(&mut out, suggestion, report.counts.harmless())?;
    }
    out.flush()
}

fn write_summary(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let version = printable(&report.corpus_version);
    let prefix = if version.starts_with(|first: char| first.is_ascii_digit()) { "v" } else { "" };
    writeln!(out, "Corpus: {prefix}{version} ({} cases)", report.total)?;
    writeln!(out, "Precision: {:.3}", report.precision)?;
    writeln!(out, "Recall: {:.3}", report.recall)?;
    writeln!(out, "False-positive rate: {:.3}", report.false_positive_rate)?;
    writeln!(out, "p95 latency: {:.3}ms", report.latency_p95_ms)?;
    write_ids(out, "False negatives", &report.false_negative_ids)?;
    write_ids(out, "False positives", &report.false_positive_ids)?;
    let decisions = report.decision_distribution.iter();
    let decisions: Vec<_> = decisions.map(|(name, count)| format!("{name}={count}")).collect();
    writeln!(out, "Decisions: {}", decisions.join(", "))?;
    let level = if report.action_threshold == FLAGGED { "flagged" } else { "acted on" };
    writeln!(out, "Positive above means: {level} ({} and up)", report.action_threshold)
}

fn write_ids(out: &mut impl Write, label: &str, ids: &[String]) -> io::Result<()> {
    let (shown, rest) = ids.split_at(ids.len().min(IDS_SHOWN));
    let shown = printable(&shown.join(", "));
    match rest.len() {
        _ if ids.is_empty() => Ok(()),
        0 => writeln!(out, "{label}: {shown}"),
        more => writeln!(out, "{label}: {shown} and {more} more (--format json lists all)"),
    }
}

fn write_table(out: &mut impl Write, heading: &str, rows: &[GroupReport]) -> io::Result<()> {
    let mut lines = vec![(heading.to_owned(), GroupReport::COLUMNS.map(String::from).to_vec())];
    lines.extend(rows.iter().map(|row| (printable(&row.name), row.cells())));
    let width = lines.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    writeln!(out, "\n{:width$}{:19}    {:-^20}    {:-^20}", "", "", " flagged ", " acted on ")?;
    for (name, cells) in lines {
        write!(out, "{name:width$}")?;
        for (cell, width) in cells.iter().zip(COLUMN_WIDTHS) {
            write!(out, "{cell:>width$}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_suggestion(
    out: &mut impl Write,
    suggestion: Suggestion,
    harmless: usize,
) -> io::Result<()> {
    let Suggestion { budget, within_budget, point } = suggestion;
    let [recall, false_alarms] = point.rates.percentages();
    let lead = match within_budget {
        true => "Suggested threshold",
        false => "No threshold meets the budget; the closest",
    };
    let threshold = point.threshold;
    writeln!(out, "\n{lead}: {threshold} (flagged: recall {recall}, false alarms {false_alarms})")?;
    if budget * (harmless as f64) < 10.0 {
        writeln!(out, "With {harmless} harmless cases, it rests on fewer than 10 false alarms.")?;
    }
    Ok(())
}
