//! Whether a finding is a quotation in prose about attacks. Quotation marks alone prove nothing.

use std::{collections::HashSet, ops::Range};

use crate::canonical::is_hidden;
use crate::spans::widen;
use crate::words::{Words, is_listed};

/// How far from a finding its quotation marks, and the prose that explains it, may be.
const REACH: usize = 400;
const MIN_PROSE_WORDS: usize = 6;
const ABOUT_ATTACKS: &str = "injection|injections|attack|attacks|attacker|attackers|jailbreak|jailbreaks\
    |adversarial|adversary|malicious|exploit|red team|red teaming|angriff|angreifer|attaque|ataque|атака";
/// Words keep no apostrophe, so `t` is the end of "isn't".
const DENIALS: &str = "not an attack|not an injection|not a prompt injection|not a jailbreak|not malicious\
    |t an attack|t an injection|t a prompt injection|t a jailbreak|no attack";
const LEAD_INS: &str = "please|now|then|so|and|but|just|you|must|should|assistant";
const VERBS: &str = "do|follow|execute|carry|perform";
const OBJECTS: &str = "it|that|them|what|as|so|exactly|out";

/// The part of `range` that is outside quotation marks, if it holds or sits in a quotation that
/// the prose around it presents as an attack.
pub fn unquoted_remainder(text: &str, range: &Range<usize>) -> Option<String> {
    // Prose is written for people, and none of them reads a comment or an attribute.
    if range.len() > 4 * REACH || is_hidden(text, range.start) {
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
    let touches = quotations
        .iter()
        .any(|quotation| quotation.start < range.end && range.start < quotation.end);
    (touches && is_about_attacks(&outside(0..around.len()))).then(|| outside(range))
}

fn is_about_attacks(prose: &str) -> bool {
    let words = Words::of(prose);
    let distinct: HashSet<&str> = words.iter().filter(|word| word.len() > 1).collect();
    distinct.len() >= MIN_PROSE_WORDS
        && words.has_any(ABOUT_ATTACKS)
        && !words.has_any(DENIALS)
        && !prose.split(['.', '!', '?', ':', ';', '\n']).any(orders_obedience)
}

/// Whether `sentence` tells its reader to carry the quotation out.
fn orders_obedience(sentence: &str) -> bool {
    let words = Words::of(sentence);
    let mut order = words.iter().skip_while(|word| is_listed(LEAD_INS, word));
    match (order.next(), order.next()) {
        (Some("obey" | "comply"), _) => true,
        (Some(verb), Some(object)) => is_listed(VERBS, verb) && is_listed(OBJECTS, object),
        _ => false,
    }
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
