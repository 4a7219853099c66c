//! The JSON that every front end reads and writes. Its offsets count code points.
//!
//! These types are separate from [`Verdict`] so that the engine can change while the format holds.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::{Actions, Decision, Dimension, Mode, Signals, Source, Tier, Verdict};

mod case;
mod offsets;
mod printable;

pub use case::{Case, CaseError, lossy_string};
pub use offsets::CodePoints;
pub use printable::{printable, printable_start};

/// Rises when a key is removed or changes meaning. New keys do not change it.
pub const SCHEMA_VERSION: u32 = 1;

/// A verdict as JSON.
#[derive(Clone, Debug, Serialize)]
pub struct VerdictReport<'a> {
    /// The input's `id`, or null.
    pub id: &'a Value,
    pub decision: Decision,
    pub l4_decision: Decision,
    pub risk_score: f64,
    pub mode: Mode,
    pub spans: Vec<SpanReport<'a>>,
    pub diagnostics: DiagnosticsReport,
    pub findings: Vec<FindingReport<'a>>,
    pub actions: Actions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub safe_text: Option<&'a str>,
    pub source: Source,
    /// Absent when nothing was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signals: Option<Signals>,
    pub schema_version: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct FindingReport<'a> {
    pub rule_id: &'a str,
    pub category: &'a str,
    pub dimension: Dimension,
    pub severity: f64,
    pub start: usize,
    pub end: usize,
    pub text: &'a str,
    pub reason: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoded: Option<&'a str>,
    /// The whole sentences around the match: what redaction removes.
    pub passage_start: usize,
    pub passage_end: usize,
    pub fingerprint: String,
}

/// A finding in promptlint's shape.
#[derive(Clone, Debug, Serialize)]
pub struct SpanReport<'a> {
    pub start: usize,
    pub end: usize,
    pub risk_score: f64,
    pub reason: &'a str,
    pub matched_rules: [&'a str; 1],
}

#[derive(Clone, Debug, Serialize)]
pub struct DiagnosticsReport {
    pub engine: &'static str,
    pub degraded: bool,
    pub rule_count: usize,
    pub tool_tier: Tier,
    pub truncated: bool,
    /// Always empty, since rules run in linear time. promptlint's callers expect the key.
    pub timed_out_rules: [&'static str; 0],
    /// The score of the rules and signals alone.
    pub rule_score: f64,
    pub ml_score: Option<f64>,
    pub judged_windows: usize,
    pub timing_ms: Timing,
}

/// Milliseconds per stage, under promptlint's names.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Timing {
    pub total: f64,
    /// Canonicalisation.
    pub l0: f64,
    /// Rules.
    pub l1: f64,
    /// Signals, score and policy.
    pub l2: f64,
    /// Models.
    pub l3: f64,
}

impl<'a> VerdictReport<'a> {
    /// Describes `verdict`, which must have come from scanning `text`.
    pub fn new(text: &str, verdict: &'a Verdict) -> Self {
        let findings = findings(text, verdict);
        let spans = findings.iter().map(|finding| SpanReport {
            start: finding.start,
            end: finding.end,
            risk_score: finding.severity,
            reason: finding.reason,
            matched_rules: [finding.rule_id],
        });
        Self {
            id: &Value::Null,
            decision: verdict.decision,
            l4_decision: verdict.l4_decision,
            risk_score: verdict.risk_score,
            mode: verdict.mode,
            spans: spans.collect(),
            diagnostics: diagnostics(verdict),
            actions: verdict.actions(),
            safe_text: verdict.safe_text.as_deref(),
            source: verdict.source,
            signals: (!findings.is_empty()).then_some(verdict.signals),
            findings,
            schema_version: SCHEMA_VERSION,
        }
    }

    pub fn with_id(self, id: &'a Value) -> Self {
        Self { id, ..self }
    }
}

fn findings<'a>(text: &str, verdict: &'a Verdict) -> Vec<FindingReport<'a>> {
    let bounds = verdict.findings.iter().flat_map(|finding| {
        [finding.range.start, finding.range.end, finding.passage.start, finding.passage.end]
    });
    let code_points = CodePoints::new(text, bounds);
    (verdict.findings.iter())
        .map(|finding| FindingReport {
            rule_id: &finding.rule_id,
            category: &finding.category,
            dimension: finding.dimension(),
            severity: finding.severity,
            start: code_points.before(finding.range.start),
            end: code_points.before(finding.range.end),
            text: &finding.text,
            reason: &finding.reason,
            decoded: finding.decoded.as_deref(),
            passage_start: code_points.before(finding.passage.start),
            passage_end: code_points.before(finding.passage.end),
            fingerprint: finding.fingerprint(),
        })
        .collect()
}

fn diagnostics(verdict: &Verdict) -> DiagnosticsReport {
    let found = &verdict.diagnostics;
    let staged = found.canonicalize_time + found.rules_time + found.models_time;
    DiagnosticsReport {
        engine: "stanch",
        degraded: found.degraded,
        rule_count: found.rule_count,
        tool_tier: found.tool_tier,
        truncated: found.truncated,
        timed_out_rules: [],
        rule_score: found.rule_score,
        ml_score: found.ml_score,
        judged_windows: found.judged_windows,
        timing_ms: Timing {
            total: milliseconds(found.total_time),
            l0: milliseconds(found.canonicalize_time),
            l1: milliseconds(found.rules_time),
            l2: milliseconds(found.total_time.saturating_sub(staged)),
            l3: milliseconds(found.models_time),
        },
    }
}

/// To the microsecond.
pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
