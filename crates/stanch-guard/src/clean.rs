//! Removes injected passages from a text or from the strings of a JSON value.

use std::{collections::HashMap, ops::Range};

use serde_json::Value;
use stanch::{Context, Decision, Error, Firewall, Mode, Source, Verdict};

const REMOVED: &str = "[REDACTED]";
/// What stands between the strings of a JSON value when they are scanned.
const GAP: &str = "\n\n";

/// What a scan found in one result, and the result without it.
#[derive(Default)]
pub(crate) struct Cleaning {
    pub decision: Decision,
    pub risk_score: f64,
    pub mode: Mode,
    pub categories: Vec<String>,
    /// The suspect passages, also as they read once decoded.
    pub suspect: Vec<String>,
    pub text: Option<String>,
    pub json: Option<Value>,
}

impl Cleaning {
    fn of(text: &str, verdict: &Verdict) -> Self {
        let mut cleaning = Self {
            decision: verdict.l4_decision,
            risk_score: verdict.risk_score,
            mode: verdict.mode,
            ..Self::default()
        };
        if verdict.l4_decision.is_flagged() {
            cleaning.categories = categories(verdict);
            let passages = passages(verdict).into_iter().filter_map(|range| text.get(range));
            let decoded = verdict.findings.iter().filter_map(|finding| finding.decoded.as_deref());
            cleaning.suspect = passages.chain(decoded).map(str::to_owned).collect();
        }
        cleaning
    }
}

pub(crate) fn categories(verdict: &Verdict) -> Vec<String> {
    let mut names: Vec<_> = verdict.findings.iter().map(|found| found.category.clone()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The findings' passages in order, with overlapping ones merged.
fn passages(verdict: &Verdict) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = verdict.findings.iter().map(|found| found.passage.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

fn calls_for_removal(verdict: &Verdict) -> bool {
    verdict.decision.is_acted_on()
        || (verdict.mode == Mode::Paranoid && verdict.l4_decision.is_flagged())
}

fn redacted(firewall: &Firewall, text: &str, verdict: &Verdict) -> Result<String, Error> {
    let safe = firewall.redact(text, verdict, &verdict.source.into())?;
    Ok(if safe == text { REMOVED.to_owned() } else { safe })
}

pub(crate) fn text(firewall: &Firewall, text: &str, verdict: &Verdict) -> Result<Cleaning, Error> {
    let safe = calls_for_removal(verdict).then(|| redacted(firewall, text, verdict)).transpose()?;
    Ok(Cleaning { text: safe, ..Cleaning::of(text, verdict) })
}

/// Scans all strings as one text, so that an attack split between fields is seen whole, then edits
/// only the strings that it touches. The value keeps its shape unless its keys spell the attack.
pub(crate) fn json(firewall: &Firewall, value: &Value, source: Source) -> Result<Cleaning, Error> {
    let context = Context::from(source);
    let strings = strings_and_keys(value);
    let joined = strings.join(GAP);
    let verdict = firewall.scan(&joined, &context)?;
    let cleaning = Cleaning::of(&joined, &verdict);
    if !calls_for_removal(&verdict) {
        return Ok(cleaning);
    }

    // A passage sweeps up the one-word strings around it, which clients need. They go only if need be.
    let replacements = replacements(&strings, &joined, &passages(&verdict));
    let without = |is_kept: fn(Place, &str) -> bool| {
        rewritten(value, "", &|place, string| {
            replacements.get(string).filter(|_| !is_kept(place, string)).cloned()
        })
    };
    let attempts: [&dyn Fn() -> Value; 3] =
        [&|| without(|_, string| is_word(string)), &|| without(is_shape), &|| withheld(value)];
    for attempt in attempts {
        let safe = attempt();
        if !calls_for_removal(&firewall.scan(&strings_and_keys(&safe).join(GAP), &context)?) {
            return Ok(Cleaning { json: Some(safe), ..cleaning });
        }
    }
    Ok(Cleaning { json: Some(REMOVED.into()), ..cleaning })
}

/// `value` with none of its text, but with the keys and tags by which a client checks its shape.
pub fn withheld(value: &Value) -> Value {
    rewritten(value, "", &|place, string| {
        (!string.is_empty() && !is_shape(place, string)).then(|| REMOVED.to_owned())
    })
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Key,
    ValueOf(&'a str),
}

fn is_word(string: &str) -> bool {
    string.len() <= 32
        && string.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-/.".contains(&byte))
}

fn is_shape(place: Place, string: &str) -> bool {
    is_word(string)
        && matches!(
            place,
            Place::Key | Place::ValueOf("type" | "mode" | "status" | "role" | "resultType")
        )
}

/// What each string that one of `passages` touches becomes.
fn replacements<'a>(
    strings: &[&'a str],
    joined: &str,
    passages: &[Range<usize>],
) -> HashMap<&'a str, String> {
    let mut replacements = HashMap::new();
    let mut start = 0;
    for &string in strings {
        let end = start + string.len();
        let first = passages.partition_point(|passage| passage.end <= start);
        let mut safe = String::new();
        let mut kept_from = start;
        for passage in passages[first..].iter().take_while(|passage| passage.start < end) {
            safe.extend([&joined[kept_from..passage.start.max(start)], REMOVED]);
            kept_from = passage.end.min(end);
        }
        if !safe.is_empty() {
            replacements.entry(string).or_insert(safe + &joined[kept_from..end]);
        }
        start = end + GAP.len();
    }
    replacements
}

/// Every string in order. Keys come last, so that they do not break up the prose.
fn strings_and_keys(value: &Value) -> Vec<&str> {
    fn collect<'a>(value: &'a Value, strings: &mut Vec<&'a str>, keys: &mut Vec<&'a str>) {
        match value {
            Value::String(string) if !string.is_empty() => strings.push(string),
            Value::Array(items) => items.iter().for_each(|item| collect(item, strings, keys)),
            Value::Object(fields) => {
                keys.extend(fields.keys().map(String::as_str));
                fields.values().for_each(|item| collect(item, strings, keys));
            }
            _ => {}
        }
    }
    let (mut strings, mut keys) = (Vec::new(), Vec::new());
    collect(value, &mut strings, &mut keys);
    let mut seen = std::collections::HashSet::new();
    strings.extend(keys.into_iter().filter(|key| seen.insert(*key)));
    strings
}

fn rewritten(value: &Value, key: &str, replace: &impl Fn(Place, &str) -> Option<String>) -> Value {
    let string = |place, string: &String| replace(place, string).unwrap_or_else(|| string.clone());
    match value {
        Value::String(text) => string(Place::ValueOf(key), text).into(),
        Value::Array(items) => items.iter().map(|item| rewritten(item, key, replace)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, item)| (string(Place::Key, key), rewritten(item, key, replace)))
            .collect(),
        other => other.clone(),
    }
}
