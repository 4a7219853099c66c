//! A scan for the terminal.

use std::io::{self, Write};

use indicatif::DecimalBytes;

use super::outcome::{Flagged, Outcome};
use crate::snippet;
use crate::terminal::printable;

const FINDINGS_SHOWN: usize = 10;
const SKIPPED_SHOWN: usize = 10;

pub fn write(out: &mut impl Write, outcome: &Outcome) -> io::Result<()> {
    for file in &outcome.flagged {
        write_file(out, file)?;
    }
    for group in outcome.skipped.chunk_by(|a, b| a.reason == b.reason) {
        writeln!(out, "Skipped ({}):", printable(&group[0].reason.to_string()))?;
        for skipped in group.iter().take(SKIPPED_SHOWN) {
            writeln!(out, "  {}", printable(&skipped.path.to_string_lossy()))?;
        }
        if let more @ 1.. = group.len().saturating_sub(SKIPPED_SHOWN) {
            writeln!(out, "  ... and {more} more (--format json lists all)")?;
        }
    }
    writeln!(
        out,
        "Scanned {} ({}): {} flagged, {}, {} skipped",
        counted(outcome.scanned, "file"),
        DecimalBytes(outcome.bytes as u64),
        outcome.flagged.len(),
        counted(outcome.findings(), "finding"),
        outcome.skipped.len(),
    )
}

fn write_file(out: &mut impl Write, Flagged { path, text, verdict }: &Flagged) -> io::Result<()> {
    let name = path.to_string_lossy();
    let headline = snippet::headline(verdict.decision);
    write!(
        out,
        "{headline} {} (score {:.3}, as {}",
        printable(&name),
        verdict.risk_score,
        verdict.source
    )?;
    if verdict.l4_decision != verdict.decision {
        write!(out, ", {} before mode '{}'", verdict.l4_decision, verdict.mode)?;
    }
    writeln!(out, ")")?;
    snippet::write_findings(out, &name, text, &verdict.findings, FINDINGS_SHOWN)?;
    writeln!(out)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
