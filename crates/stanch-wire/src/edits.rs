//! Changes to a JSON text that leave every other byte as it was.

use std::ops::Range;

use crate::{Value, json::quote};

/// Pending changes to one document. A change inside a replaced or removed value is dropped.
pub struct Edits<'a> {
    text: &'a str,
    changes: Vec<(Range<usize>, String)>,
}

impl<'a> Edits<'a> {
    /// Starts on the document that `value` belongs to.
    pub fn new(value: Value<'a>) -> Self {
        Self { text: value.document_text(), changes: Vec::new() }
    }

    /// Puts `json` in place of `value`.
    pub fn replace(&mut self, value: Value, json: impl ToString) {
        self.changes.push((value.span(), json.to_string()));
    }

    /// Sets a key of `object`, adding it if need be.
    pub fn set(&mut self, object: Value, name: &str, json: impl ToString) {
        match object.get_all(name).next() {
            Some(value) => self.replace(value, json),
            None => {
                let comma = if object.members().next().is_some() { "," } else { "" };
                let at = object.span().start + 1;
                self.changes.push((at..at, format!("{}:{}{comma}", quote(name), json.to_string())));
            }
        }
    }

    /// Removes the chosen values from an array, or from an object along with their keys.
    pub fn remove(&mut self, container: Value<'a>, chosen: impl Fn(Value<'a>) -> bool) {
        let children: Vec<_> = (container.elements().map(|value| (value, value)))
            .chain(container.members())
            .map(|(first, value)| (first.span().start..value.span().end, chosen(value)))
            .collect();
        // A child takes the comma after it along, unless nothing stays after it.
        let kept = children.iter().rposition(|(_, chosen)| !chosen).map_or(0, |last| last + 1);
        for (child, following) in children[..kept].iter().zip(children.iter().skip(1)) {
            if child.1 {
                self.changes.push((child.0.start..following.0.start, String::new()));
            }
        }
        if let Some((last, _)) = children[kept..].last() {
            let start = children[..kept].last().map_or(children[0].0.start, |child| child.0.end);
            self.changes.push((start..last.end, String::new()));
        }
    }

    /// The changed text, or `None` if nothing was changed.
    pub fn apply(mut self) -> Option<String> {
        if self.changes.is_empty() {
            return None;
        }
        // Of two changes to one value, the later wins.
        self.changes.reverse();
        self.changes.sort_by_key(|(span, _)| (span.start, !span.is_empty(), !span.end));
        let mut changed = String::with_capacity(self.text.len());
        let mut at = 0;
        for (span, json) in &self.changes {
            if span.start >= at {
                changed.extend([&self.text[at..span.start], json]);
                at = span.end;
            }
        }
        Some(changed + &self.text[at..])
    }
}
