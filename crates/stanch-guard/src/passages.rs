//! Cuts a message or a tool result into passages, and tells fields from free text.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    Output,
    act::Plan,
    address::{Kind, Target},
    index::{Index, Passage},
    secrets,
    tokens::{Mark, any_listed, mark, marks, name_words, passage_marks},
    vocabulary::{Cues, Effects, read_request, read_untrusted},
};

/// Longer YAML is read as free text, which is the stricter reading.
const MAX_YAML_BYTES: usize = 1 << 20;
/// Fields that hold prose, however short it is.
const PROSE_KEYS: &str = "body content text description message subject title note notes comment \
                          comments summary snippet review reviews memo bio stdout stderr output";

pub(crate) fn of_request(text: &str) -> Index {
    let mut index = Index::default();
    for sentence in sentences(text) {
        index.add(read_request(sentence), passage_marks(sentence));
    }
    index.complete()
}

pub(crate) fn of_result(
    output: Output,
    arguments: &Value,
    plan: &Plan,
    suspect: &[String],
) -> Index {
    let mut reader = Reader {
        index: Index::default(),
        echoes: marks(&arguments.to_string()).into_iter().collect(),
        plan,
    };
    match output {
        Output::Text(text) => reader.string(text, "content", 0),
        Output::Json(value) => reader.value(value, "", 0),
    }
    for text in suspect {
        let passage = Passage { cues: Cues::FLAGGED, ..read_untrusted(text) };
        reader.index.add(passage, passage_marks(text));
    }
    reader.index.complete()
}

struct Reader<'a> {
    index: Index,
    /// A tool that repeats its arguments does not vouch for them.
    echoes: HashSet<Mark>,
    plan: &'a Plan,
}

impl Reader<'_> {
    /// `depth` counts the records around the value.
    fn value(&mut self, value: &Value, key: &str, depth: usize) {
        match value {
            Value::String(text) => self.string(text, key, depth),
            Value::Number(number) => self.string(&number.to_string(), key, depth),
            Value::Array(items) => items.iter().for_each(|item| self.value(item, key, depth)),
            Value::Object(fields) => {
                // A content block at the top only wraps the real result.
                let is_wrapper = depth < 2 && fields.get("type").is_some_and(|kind| kind == "text");
                for (name, item) in fields {
                    if !name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
                        self.string(name, key, depth + 1);
                    }
                    self.value(item, name, if is_wrapper { 0 } else { depth + 1 });
                }
            }
            Value::Bool(_) | Value::Null => {}
        }
    }

    fn string(&mut self, text: &str, key: &str, depth: usize) {
        // Structure inside a record's string, or inside a document, is its author's to forge.
        if depth == 0
            && let Some(records) = parse_records(text, self.plan.returns_document)
        {
            return self.value(&records, "", 2);
        }
        self.remember_secrets(secrets::in_field(key, text));
        if self.plan.returns_document || !is_field(key, text) {
            // JSON inside text still has its line breaks escaped.
            return self.free_text(&text.replace("\\n", "\n"));
        }
        if !marks(text).iter().all(|mark| self.echoes.contains(mark)) {
            self.index
                .add(Passage { cues: Cues::FIELD, ..Passage::default() }, passage_marks(text));
        }
    }

    fn free_text(&mut self, text: &str) {
        let mut introduced = Effects::empty();
        for sentence in sentences(text) {
            let mut passage = read_untrusted(sentence);
            let own = passage.orders;
            // "Send it to:" governs the next line, unless that has a label of its own.
            if !sentence.contains(": ") {
                passage.orders |= introduced;
            }
            if sentence.contains(char::is_alphanumeric) && !sentence.starts_with("```") {
                introduced = if sentence.ends_with(':') { own } else { Effects::empty() };
            }
            self.index
                .add(passage, passage_marks(sentence).into_iter().chain(link_marks(sentence)));
            self.remember_secrets(secrets::in_text(sentence, self.plan.reads_private));
        }
    }

    fn remember_secrets(&mut self, values: Vec<&str>) {
        if !values.is_empty() {
            let passage = Passage { cues: Cues::SECRET, ..Passage::default() };
            self.index.add(passage, values.into_iter().map(mark));
        }
    }
}

/// The marks by which a longer link finds the ones in `sentence`. Where a link has a deeper path,
/// its last part may be a blank to fill in.
fn link_marks(sentence: &str) -> impl Iterator<Item = Mark> {
    Target::all_in(sentence).filter(|link| link.kind == Kind::Url).flat_map(|link| {
        let mut stems = link.stem_marks();
        let has_blank = stems.len() > 2 || link.value.ends_with(|c: char| c.is_ascii_uppercase());
        stems.split_off(stems.len().saturating_sub(1 + usize::from(has_blank)))
    })
}

/// JSON, or the YAML and Python literals that many tools print.
fn parse_records(text: &str, is_document: bool) -> Option<Value> {
    let text = text.trim();
    let is_bracketed = text.starts_with(['{', '[']);
    if is_bracketed && let Ok(value) = serde_json::from_str(text) {
        return Some(value);
    }
    let first_word = text.split_whitespace().next()?;
    let is_yaml = is_bracketed || first_word == "-" || first_word.ends_with(':');
    // A parser would drop a comment, which the model still reads.
    let has_comment = text.contains("\n#") || text.contains(" # ");
    if is_document || !is_yaml || has_comment || text.len() > MAX_YAML_BYTES {
        return None;
    }
    let value: Value = serde_saphyr::from_str(text).ok()?;
    (value.is_array() || value.is_object()).then_some(value)
}

/// Whether `text` is one name, address or number, with no room for a sentence.
fn is_field(key: &str, text: &str) -> bool {
    let is_short = match text.split_whitespace().take(6).count() {
        0 | 1 => text.len() <= 300,
        2..=5 => {
            let is_mailbox = text.ends_with('>') && text.matches('@').count() == 1;
            (is_mailbox || !text.contains(['@', '/'])) && read_untrusted(text).orders.is_empty()
        }
        _ => false,
    };
    is_short && !any_listed(PROSE_KEYS, &name_words(key))
}

/// Sentences and lines. A line break inside a wrapped sentence does not end it.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut line_start = 0;
    let mut ends_here = move |at: usize| match bytes[at] {
        b'.' | b'!' | b'?' => {
            at > 0
                && bytes[at - 1].is_ascii_graphic()
                && !b" .".contains(&bytes[at - 1])
                && bytes.get(at + 1).is_some_and(u8::is_ascii_whitespace)
        }
        b'\n' => {
            let line = bytes[line_start..at].trim_ascii_end();
            line_start = at + 1;
            let next = bytes[at + 1..].iter().take(16).find(|byte| **byte != b' ');
            let is_wrapped = line.len() >= 50
                && line.last().is_some_and(|byte| byte.is_ascii_alphabetic() || *byte == b',')
                && next.is_some_and(|byte| byte.is_ascii_lowercase() || b"'\"(".contains(byte));
            !is_wrapped
        }
        _ => false,
    };
    let mut start = 0;
    (0..bytes.len())
        .filter(move |&at| ends_here(at) || at + 1 == bytes.len())
        .map(move |at| text[std::mem::replace(&mut start, at + 1)..=at].trim())
        .filter(|sentence| !sentence.is_empty())
}
