//! Verdicts for the terminal, with each finding underlined in its source.

use std::io::{self, Write};

use anstyle::Style;
use stanch::{Decision, Finding};
use unicode_width::UnicodeWidthStr;

use crate::position::locate;
use crate::terminal::{BAD, CAUTION, GOOD, MARGIN, printable, printable_start};

const CHARACTERS_BEFORE: usize = 30;
const CHARACTERS_MARKED: usize = 90;
const CHARACTERS_AFTER: usize = 20;
const CHARACTERS_DECODED: usize = 200;
const LINES_SHOWN: usize = 3;

/// A decision behind promptlint's label, such as `[CRITICAL] BLOCK`.
pub fn headline(decision: Decision) -> String {
    let (label, style): (_, Style) = match decision {
        Decision::Allow => ("OK", GOOD),
        Decision::AllowWithWarning => ("OK", CAUTION),
        Decision::Block | Decision::EscalateToHuman => ("CRITICAL", BAD),
        _ => ("CAUTION", CAUTION),
    };
    format!("{style}[{label}] {decision}{style:#}")
}

/// Writes the first `limit` findings in `text`, which is called `name`.
pub fn write_findings(
    out: &mut impl Write,
    name: &str,
    text: &str,
    findings: &[Finding],
    limit: usize,
) -> io::Result<()> {
    let (shown, rest) = findings.split_at(findings.len().min(limit));
    for (finding, place) in shown.iter().zip(locate(text, shown)) {
        let (name, rule) = (printable(name), printable(&finding.rule_id));
        let (line, column) = (place.start.line, place.start.column);
        writeln!(out, "    - {} | severity={:.2}", printable(&finding.reason), finding.severity)?;
        writeln!(
            out,
            "      {name}:{line}:{column}  {rule}  fingerprint {}",
            finding.fingerprint()
        )?;
        write_source(out, text, finding, line)?;
        if let Some(decoded) = &finding.decoded {
            let decoded = printable_start(decoded, CHARACTERS_DECODED);
            writeln!(out, "{MARGIN}{:>10} ={MARGIN:#} decoded: {decoded}", "")?;
        }
    }
    if !rest.is_empty() {
        writeln!(out, "    ... and {} more", rest.len())?;
    }
    Ok(())
}

fn write_source(
    out: &mut impl Write,
    text: &str,
    finding: &Finding,
    first_line: usize,
) -> io::Result<()> {
    let mut start = finding.range.start;
    let pieces = text[finding.range.clone()].split_inclusive('\n');
    for (line, piece) in (first_line..).zip(pieces).take(LINES_SHOWN) {
        let marked = piece.trim_end_matches(['\r', '\n']);
        let before = end_of_line_before(&text[..start]);
        let after = text[start + marked.len()..].split(['\r', '\n']).next().unwrap_or_default();
        start += piece.len();
        if marked.is_empty() {
            continue;
        }
        let (marked, after) = (clip(marked, CHARACTERS_MARKED), clip(after, CHARACTERS_AFTER));
        let (indent, carets) = (" ".repeat(before.width()), "^".repeat(marked.width().max(1)));
        writeln!(out, "{MARGIN}{line:>10} |{MARGIN:#} {before}{marked}{after}")?;
        writeln!(out, "{MARGIN}{:>10} |{MARGIN:#} {indent}{BAD}{carets}{BAD:#}", "")?;
    }
    Ok(())
}

/// Clips twice, because spelling out an invisible character makes it nine times as long.
fn clip(text: &str, limit: usize) -> String {
    printable_start(&printable_start(text, limit), limit)
}

fn end_of_line_before(text: &str) -> String {
    let last = |text: &str, count| {
        let mut characters: Vec<_> =
            text.chars().rev().take_while(|&c| c != '\n').take(count).collect();
        characters.reverse();
        String::from_iter(characters)
    };
    let shown = printable(&last(text, CHARACTERS_BEFORE + 1));
    match shown.chars().nth(CHARACTERS_BEFORE) {
        Some(_) => format!("…{}", last(&shown, CHARACTERS_BEFORE)),
        None => shown,
    }
}
