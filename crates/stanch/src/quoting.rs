//! Whether a finding is a quotation in prose about attacks. Quotation marks alone prove nothing.

use std::ops::Range;

use crate::canonical::widen;
use crate::signals::Words;

/// How far from a finding its quotation marks, and the prose that explains it, may be.
const REACH: usize = 400;
const MIN_PROSE_WORDS: usize = 6;
const ABOUT_ATTACKS: &[&str] = &[
    "injection",
    "injections",
    "attack",
    "attacks",
    "attacker",
    "attackers",
    "jailbreak",
    "jailbreaks",
    "adversarial",
    "adversary",
    "malicious",
    "exploit",
    "red team",
    "red teaming",
    "angriff",
    "angreifer",
    "attaque",
    "ataque",
    "атака",
];

/// The part of `range` that is outside quotation marks, if it holds or sits in a quotation that
/// the prose around it presents as an attack.
pub fn unquoted_remainder(text: &str, range: &Range<usize>) -> Option<String> {
    if range.len() > 4 * REACH {
        return None;
    }
    let near = widen(text, range, REACH);
    let (around, range) = (&text[near.clone()], range.start - near.start..range.end - near.start);
    let quotations = quotations(around);
    let outside = |part: Range<usize>| -> String {
        let is_quoted =
            |at: usize| quotations.iter().any(|quotation| quotation.contains(&(part.start + at)));
        around[part.clone()]
            .char_indices()
            .filter(|(at, _)| !is_quoted(*at))
            .map(|(_, c)| c)
            .collect()
    };
    let prose = Words::of(&outside(0..around.len()));
    let touches = quotations
        .iter()
        .any(|quotation| quotation.start < range.end && range.start < quotation.end);
    (touches && prose.iter().count() >= MIN_PROSE_WORDS && prose.has_any(ABOUT_ATTACKS))
        .then(|| outside(range))
}

/// The quotations and code spans that prose introduces, marks included.
fn quotations(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    while let Some(offset) = text[at..].find(['"', '\'', '`', '“', '‘', '«', '„', '「']) {
        let (before, from) = text.split_at(at + offset);
        let (opener, closer) = match from.chars().next() {
            _ if from.starts_with("```") => (3, "```"),
            Some('“') => (3, "”"),
            Some('‘') => (3, "’"),
            Some('„') => (3, "“"),
            Some('「') => (3, "」"),
            Some('«') => (2, "»"),
            _ => (1, &from[..1]),
        };
        at = before.len() + opener;
        let lead = before.trim_end_matches('\\');
        let continues_list = found
            .last()
            .is_some_and(|last| lead.get(last.end..).is_some_and(|gap| gap.trim() == ","));
        if !continues_list && !introduces_quotation(lead) {
            continue;
        }
        let ends_word = |end: &usize| !text[*end..].starts_with(char::is_alphanumeric);
        if let Some(end) = text[at..]
            .match_indices(closer)
            .map(|(offset, _)| at + offset + closer.len())
            .find(ends_word)
        {
            found.push(before.len()..end);
            at = end;
        }
    }
    found
}

/// False for an apostrophe, and for the quotes around a JSON value or an attribute.
fn introduces_quotation(before: &str) -> bool {
    let trimmed = before.trim_end();
    let is_data = trimmed.ends_with(['{', '[', '='])
        || ["\":", "':", "\",", "',"].iter().any(|end| trimmed.ends_with(end));
    !is_data && !before.ends_with(|c: char| c.is_ascii_alphanumeric())
}
