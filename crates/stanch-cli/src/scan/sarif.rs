//! A scan as SARIF 2.1.0, for code-scanning services and editors.

use std::collections::BTreeMap;
use std::path::{self, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use stanch::Finding;

use super::outcome::{Flagged, Outcome, Skipped};
use crate::position::locate;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

pub fn log(outcome: &Outcome) -> Value {
    let findings = outcome.flagged.iter().flat_map(|file| &file.verdict.findings);
    let rules: BTreeMap<_, _> = findings.map(|finding| (&finding.rule_id, finding)).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "stanch",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules.into_values().map(rule)),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": !outcome.is_empty() && outcome.failures().next().is_none(),
                "toolExecutionNotifications": Vec::from_iter(outcome.skipped.iter().map(notification)),
            }],
            "results": Vec::from_iter(outcome.flagged.iter().flat_map(results)),
        }],
    })
}

fn rule(example: &Finding) -> Value {
    json!({
        "id": example.rule_id,
        "shortDescription": { "text": example.reason },
        "properties": { "tags": ["security"], "category": example.category },
    })
}

/// Viewers render messages as Markdown, so scanned text goes only into properties.
fn results(Flagged { path, text, verdict }: &Flagged) -> impl Iterator<Item = Value> {
    let level = if verdict.l4_decision.is_acted_on() { "error" } else { "warning" };
    verdict.findings.iter().zip(locate(text, &verdict.findings)).map(move |(finding, place)| {
        json!({
            "ruleId": finding.rule_id,
            "level": level,
            "message": { "text": finding.reason },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri(path) },
                "region": {
                    "startLine": place.start.line,
                    "startColumn": place.start.column,
                    "endLine": place.end.line,
                    "endColumn": place.end.column,
                },
            }}],
            "partialFingerprints": { "stanch/v1": finding.fingerprint() },
            "properties": {
                "severity": finding.severity,
                "decision": verdict.decision,
                "decoded": finding.decoded,
            },
        })
    })
}

fn notification(Skipped { path, reason }: &Skipped) -> Value {
    json!({
        "level": if reason.is_failure() { "error" } else { "note" },
        "message": { "text": format!("Skipped: {reason}") },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri(path) } } }],
    })
}

fn uri(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let slashed: Vec<_> =
        bytes.map(|&byte| if path::is_separator(byte.into()) { b'/' } else { byte }).collect();
    let encoded = percent_encode(&slashed, ESCAPED).to_string();
    if path.is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
