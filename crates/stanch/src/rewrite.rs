//! Changing passages of a text while keeping the rest byte for byte, and JSON valid.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::{canonical::is_carrier, spans::push_merged};

pub const REDACTED: &str = "[REDACTED]";
/// A key longer than this, or with a space in it, is no field name.
const MAX_FIELD_NAME_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Redact,
    Quote,
    /// Removes the characters that smuggle text, and keeps the visible ones among them.
    Unsmuggle,
}

/// Whether `text` is JSON or JSON Lines.
fn is_json(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    text.trim_start().starts_with(['{', '[', '"'])
        && serde_json::Deserializer::from_str(text)
            .into_iter::<IgnoredAny>()
            .all(|value| value.is_ok())
}

/// What stands for all of `text` when no part of it can be kept.
pub fn wholly_redacted(text: &str) -> String {
    if is_json(text) { format!("\"{REDACTED}\"") } else { REDACTED.to_owned() }
}

pub fn rewrite(text: &str, ranges: impl Iterator<Item = Range<usize>>, change: Change) -> String {
    let mut sorted: Vec<Range<usize>> = ranges.collect();
    sorted.sort_by_key(|range| range.start);
    let mut ranges = Vec::new();
    for range in sorted {
        let touches = ranges
            .last()
            .and_then(|last: &Range<usize>| text.get(last.end..range.start))
            .is_some_and(|gap| gap == " ");
        push_merged(&mut ranges, range, usize::from(touches));
    }
    let json = is_json(text);
    if json {
        ranges = inside_strings(text, &ranges);
    }
    let line_break = if json { "\\n" } else { "\n" };
    let (mut rewritten, mut kept_from) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        rewritten.push_str(&text[kept_from..range.start]);
        kept_from = range.end;
        let passage = &text[range];
        match change {
            Change::Redact => rewritten.push_str(REDACTED),
            Change::Quote => {
                rewritten.extend([line_break, "> ", &passage.replace('\n', "\n> "), line_break])
            }
            Change::Unsmuggle => rewritten.extend(passage.chars().filter(|&c| !is_carrier(c))),
        }
    }
    rewritten + &text[kept_from..]
}

/// The parts of `ranges` that lie in the strings of valid `json`, cutting no escape in two.
fn inside_strings(json: &str, mut ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    let (bytes, mut parts, mut at) = (json.as_bytes(), Vec::new(), 0);
    while let Some(open) = memchr::memchr(b'"', &bytes[at..]).filter(|_| !ranges.is_empty()) {
        let (start, first_part) = (at + open + 1, parts.len());
        at = start;
        while bytes[at] != b'"' {
            let end = at + character_length(&json[at..]);
            ranges = &ranges[ranges.iter().take_while(|range| range.end <= at).count()..];
            if ranges.first().is_some_and(|range| range.start < end) {
                push_merged(&mut parts, at..end, 0);
            }
            at = end;
        }
        // A passage that runs over several values has only swept up the field names between them.
        let string = &json[start..at];
        at += 1;
        let is_key = json[at..].trim_start().starts_with(':');
        let swept_up = ranges.first().is_some_and(|range| range.end > at + 2);
        if is_key && swept_up && string.len() <= MAX_FIELD_NAME_BYTES && !string.contains(' ') {
            parts.truncate(first_part);
        }
    }
    parts
}

/// The length of the character or escape that starts `string`. A surrogate pair counts as one.
fn character_length(string: &str) -> usize {
    match string.as_bytes() {
        [
            b'\\',
            b'u',
            b'd' | b'D',
            b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
            _,
            _,
            b'\\',
            b'u',
            ..,
        ] => 12,
        [b'\\', b'u', ..] => 6,
        [b'\\', ..] => 2,
        _ => string.ceil_char_boundary(1),
    }
}
