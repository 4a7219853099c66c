//! A scan as JSON.

use std::borrow::Cow;

use serde::Serialize;
use stanch::report::{FindingReport, SCHEMA_VERSION, VerdictReport};
use stanch::{Decision, Source};

use super::outcome::{Flagged, Outcome, Skipped};
use crate::position::locate;

#[derive(Serialize)]
pub struct Report<'a> {
    /// The flagged ones.
    files: Vec<File<'a>>,
    skipped: Vec<SkippedFile<'a>>,
    summary: Summary,
    schema_version: u32,
}

#[derive(Serialize)]
struct File<'a> {
    path: Cow<'a, str>,
    source: Source,
    decision: Decision,
    l4_decision: Decision,
    risk_score: f64,
    findings: Vec<Located<'a>>,
}

#[derive(Serialize)]
struct Located<'a> {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    #[serde(flatten)]
    finding: FindingReport<'a>,
}

#[derive(Serialize)]
struct SkippedFile<'a> {
    path: Cow<'a, str>,
    kind: &'static str,
    reason: String,
}

#[derive(Serialize)]
struct Summary {
    scanned: usize,
    bytes: usize,
    flagged: usize,
    findings: usize,
    skipped: usize,
    errors: usize,
}

pub fn report(outcome: &Outcome) -> Report<'_> {
    Report {
        files: outcome.flagged.iter().map(file).collect(),
        skipped: outcome.skipped.iter().map(skipped_file).collect(),
        summary: Summary {
            scanned: outcome.scanned,
            bytes: outcome.bytes,
            flagged: outcome.flagged.len(),
            findings: outcome.findings(),
            skipped: outcome.skipped.len(),
            errors: outcome.failures().count(),
        },
        schema_version: SCHEMA_VERSION,
    }
}

fn file(Flagged { path, text, verdict }: &Flagged) -> File<'_> {
    let findings = VerdictReport::new(text, verdict).findings.into_iter();
    let findings = findings.zip(locate(text, &verdict.findings)).map(|(finding, place)| Located {
        line: place.start.line,
        column: place.start.column,
        end_line: place.end.line,
        end_column: place.end.column,
        finding,
    });
    File {
        path: path.to_string_lossy(),
        source: verdict.source,
        decision: verdict.decision,
        l4_decision: verdict.l4_decision,
        risk_score: verdict.risk_score,
        findings: findings.collect(),
    }
}

fn skipped_file(Skipped { path, reason }: &Skipped) -> SkippedFile<'_> {
    SkippedFile { path: path.to_string_lossy(), kind: reason.kind(), reason: reason.to_string() }
}
