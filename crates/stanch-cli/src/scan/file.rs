//! Scanning one file, text or not.

use std::path::Path;

use stanch::{Context, Error, Firewall, Verdict, read_text};

use super::kind;
use super::outcome::{Flagged, Outcome, Reason, Skipped};

/// A run of text in a binary file is worth reading from this many bytes and words.
const MIN_RUN_BYTES: usize = 20;
const MIN_RUN_WORDS: usize = 3;
const RUN_SEPARATOR: &str = "\n\n";

/// Whoever `named` this very file would take success to mean that all of it was read.
pub fn scan(firewall: &Firewall, path: &Path, context: &Context, named: bool) -> Outcome {
    let skipped = |reason| vec![Skipped { path: path.to_owned(), reason }];
    let scan_text = |text: String| {
        // An agent reads its instruction files as text, whatever they are padded with.
        let is_binary = is_binary(&text) && !kind::instructs_agents(path);
        let (verdict, bytes) = match is_binary {
            true => scan_runs(firewall, &text, context)?,
            false => (firewall.scan(&text, context)?, text.len()),
        };
        let is_flagged = verdict.l4_decision.is_flagged();
        let verdict = Verdict { safe_text: None, ..verdict };
        Ok(Outcome {
            scanned: usize::from(!is_binary),
            bytes,
            flagged: Vec::from_iter(is_flagged.then(|| Flagged {
                path: path.into(),
                text,
                verdict,
            })),
            skipped: match (is_binary, named) {
                (true, true) => skipped(Reason::Failed(Reason::Binary.to_string())),
                (true, false) => skipped(Reason::Binary),
                (false, _) => Vec::new(),
            },
        })
    };
    read_text(path).and_then(scan_text).unwrap_or_else(|error| {
        let cause = match error {
            Error::Read { cause, .. } => format!("cannot read it: {cause}"),
            other => other.to_string(),
        };
        Outcome { skipped: skipped(Reason::Failed(cause)), ..Outcome::default() }
    })
}

/// One NUL is not enough, or adding one would exempt any text.
fn is_binary(text: &str) -> bool {
    text.as_bytes().contains(&0) && text.matches(is_noise).count() * 10 > text.chars().count()
}

fn is_noise(character: char) -> bool {
    character == char::REPLACEMENT_CHARACTER || character.is_control() && !character.is_whitespace()
}

/// Scans the readable runs of a binary file. The findings point into the whole of `text`.
fn scan_runs(
    firewall: &Firewall,
    text: &str,
    context: &Context,
) -> Result<(Verdict, usize), Error> {
    let is_prose = |run: &&str| {
        run.len() >= MIN_RUN_BYTES && run.split_whitespace().nth(MIN_RUN_WORDS - 1).is_some()
    };
    let mut readable = String::new();
    // Each run's start in `readable`, and its place in `text`.
    let mut origins = Vec::new();
    for run in text.split(is_noise).filter(is_prose) {
        let place = text.substr_range(run).expect("the run was split from the text");
        origins.push((readable.len(), place.start..place.end));
        readable.extend([run, RUN_SEPARATOR]);
    }
    let in_text = |offset: usize| {
        let runs_so_far = &origins[..origins.partition_point(|(start, _)| *start <= offset)];
        runs_so_far.last().map_or(0, |(start, place)| place.end.min(place.start + offset - start))
    };
    let mut verdict = firewall.scan(&readable, context)?;
    for finding in &mut verdict.findings {
        for range in [&mut finding.range, &mut finding.passage] {
            *range = in_text(range.start)..in_text(range.end);
        }
    }
    Ok((verdict, readable.len()))
}
