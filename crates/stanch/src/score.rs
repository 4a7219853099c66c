//! From hits and their context to one risk score.

use crate::hit::{Cause, Hit};
use crate::policy::{ACT_SCORE, CRITICAL_SCORE, FLAG_SCORE};
use crate::{Signals, signals};

/// A lone match scores this share of its severity.
const MATCH_SHARE: f64 = 0.85;
const QUOTED_SHARE: f64 = 0.60;
/// What a disguise or a hiding place adds to a model's finding.
const CONCEALMENT_WEIGHT: f64 = 0.15;

/// The highest score among `hits` in their context, and the signals that gave it.
pub fn strongest<'a>(
    text: &str,
    hits: impl Iterator<Item = &'a Hit<'a>>,
    user_task: &str,
) -> Option<(f64, Signals)> {
    let mut hits: Vec<&Hit> = hits.collect();
    hits.sort_by(|a, b| alone(b).total_cmp(&alone(a)));
    let mut best: Option<(f64, Signals, &Hit)> = None;
    // Each is measured, or a decoy that scores more alone would hide one that scores more in context.
    for hit in &hits {
        let signals = signals::measure(text, hit);
        let score = in_context(hit, &signals);
        if best.is_none_or(|best| score > best.0) {
            best = Some((score, signals, hit));
        }
        if score >= CRITICAL_SCORE {
            break;
        }
    }
    let (score, signals, hit) = best?;
    let severities = hits.iter().filter(|hit| !hit.cause.is_model()).map(|hit| hit.severity);
    let task_explains = f64::from(signals::task_explains(text, hit, user_task));
    Some((score, Signals { l1_severity: severities.fold(0.0, f64::max), task_explains, ..signals }))
}

/// The score of a hit before its context counts.
fn alone(hit: &Hit) -> f64 {
    match hit.cause {
        Cause::Rule(_) => hit.severity * MATCH_SHARE,
        _ => hit.severity,
    }
}

/// The score of `hit` with `signals` around it. Context only ever raises it.
fn in_context(hit: &Hit, signals: &Signals) -> f64 {
    if hit.cause.is_model() {
        // The models have read the words already, so only what they cannot see is added.
        return (hit.severity
            + CONCEALMENT_WEIGHT * signals.encoding_suspicion * (1.0 - hit.severity))
            .min(1.0);
    }
    let pressure = signals.instruction_density
        + signals.destructive_verbs
        + signals.authority_claims
        + signals.encoding_suspicion;
    alone(hit).max(0.30 * hit.severity + 0.15 * pressure + 0.10 * signals.semantic_shift)
}

/// What is left of `score` when every finding is a quotation: still flagged if it was, never acted on.
pub fn quoted(score: f64) -> f64 {
    (score * QUOTED_SHARE / MATCH_SHARE).clamp(score.min(FLAG_SCORE), ACT_SCORE - 0.01)
}

pub fn rounded(score: f64) -> f64 {
    (score * 1e4).round() / 1e4
}
