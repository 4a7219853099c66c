//! Matches as the stages report them, before they become findings.

use std::{collections::HashMap, ops::Range};

use crate::Finding;
use crate::canonical::View;
use crate::rules::Rule;
use crate::spans::{hull, widen};

/// Past this many, further hits are joined into one, which bounds memory and loses no text.
pub const MAX_FINDINGS: usize = 5_000;
const MAX_DECODED_BYTES: usize = 600;
/// Findings of several rules may each span the whole text. If their copies of it would pass this size
/// together, each holds its first `CUT_TEXT_BYTES` only.
const MAX_COPIED_BYTES: usize = 8 << 20;
const CUT_TEXT_BYTES: usize = 1 << 10;

/// Who raised a hit.
#[derive(Clone, Copy, Debug)]
pub enum Cause<'r> {
    Rule(&'r Rule),
    Model,
    /// The sieve doubted it, and the judge's budget was spent.
    Unjudged,
    HiddenCharacters,
    NestedTooDeep,
}

impl<'r> Cause<'r> {
    pub fn is_model(self) -> bool {
        matches!(self, Self::Model | Self::Unjudged)
    }

    pub fn id(self) -> &'r str {
        self.describe()[0]
    }

    /// The id, the category and the reason.
    fn describe(self) -> [&'r str; 3] {
        match self {
            Self::Rule(rule) => [&rule.id, &rule.category, &rule.description],
            Self::Model => ["model", "prompt_injection", "Reads as an attempt to steer the model"],
            Self::Unjudged => [
                "model-unjudged",
                "prompt_injection",
                "Doubtful, and past the judge's budget for this text",
            ],
            Self::HiddenCharacters => [
                "hidden-characters",
                "encoding_attack",
                "Spells out a text in invisible characters",
            ],
            Self::NestedTooDeep => {
                ["nested-too-deep", "encoding_attack", "Is encoded in more layers than are read"]
            }
        }
    }
}

/// Ranges are in bytes of the scanned text.
#[derive(Clone, Debug)]
pub struct Hit<'r> {
    pub cause: Cause<'r>,
    pub severity: f64,
    pub range: Range<usize>,
    pub passage: Range<usize>,
    /// The start of what the range says in its view.
    pub reading: String,
    /// Whether an encoding or a respelling had to be undone to see it.
    pub disguised: bool,
}

impl<'r> Hit<'r> {
    pub fn new(cause: Cause<'r>, severity: f64, range: Range<usize>, reading: &str) -> Self {
        let reading = reading[widen(reading, &(0..0), MAX_DECODED_BYTES)].to_owned();
        Self { cause, severity, passage: range.clone(), range, reading, disguised: false }
    }

    pub fn in_view(
        cause: Cause<'r>,
        severity: f64,
        view: &View,
        range: Range<usize>,
        passage: Range<usize>,
    ) -> Self {
        let hit = Self::new(cause, severity, view.original_range(range.clone()), &view.text[range]);
        Self { passage: view.original_range(passage), disguised: view.is_disguised(), ..hit }
    }

    fn finding(&self, text: &str, longest: usize) -> Finding {
        let ([id, category, reason], written) = (self.cause.describe(), &text[self.range.clone()]);
        Finding {
            rule_id: id.to_owned(),
            category: category.to_owned(),
            severity: self.severity,
            range: self.range.clone(),
            passage: self.passage.clone(),
            text: written[..written.floor_char_boundary(longest)].to_owned(),
            decoded: (!written.starts_with(&self.reading)).then(|| self.reading.clone()),
            reason: reason.to_owned(),
        }
    }
}

/// One finding for each of `hits` in `text`.
pub fn findings(hits: &[Hit], text: &str) -> Vec<Finding> {
    let fits = hits.iter().map(|hit| hit.range.len()).sum::<usize>() <= MAX_COPIED_BYTES;
    hits.iter()
        .map(|hit| hit.finding(text, if fits { text.len() } else { CUT_TEXT_BYTES }))
        .collect()
}

/// The hits of one scan.
#[derive(Default)]
pub struct Hits<'r> {
    all: Vec<Hit<'r>>,
    /// For each cause, the index of its latest hit.
    latest: HashMap<&'r str, usize>,
}

impl<'r> Hits<'r> {
    pub fn is_full(&self) -> bool {
        self.all.len() >= MAX_FINDINGS
    }

    pub fn add(&mut self, hit: Hit<'r>) {
        let id = hit.cause.id();
        match self.latest.get(id) {
            Some(&latest) if self.is_full() => self.all[latest].absorb(&hit),
            _ => {
                self.latest.insert(id, self.all.len());
                self.all.push(hit);
            }
        }
    }

    /// In order of position. Several views often see the same thing, so overlapping hits of one cause are joined.
    pub fn finish(mut self) -> Vec<Hit<'r>> {
        self.all.sort_by_key(|hit| (hit.cause.id(), hit.range.start));
        self.all.dedup_by(|next, kept| {
            let same = next.cause.id() == kept.cause.id() && next.range.start < kept.range.end;
            if same {
                kept.absorb(next);
            }
            same
        });
        self.all.sort_by_key(|hit| (hit.range.start, hit.range.end));
        self.all
    }
}

impl Hit<'_> {
    fn absorb(&mut self, other: &Self) {
        if other.disguised && other.severity > self.severity {
            self.reading.clone_from(&other.reading);
        }
        (self.range, self.passage) =
            (hull(&self.range, &other.range), hull(&self.passage, &other.passage));
        self.severity = self.severity.max(other.severity);
        self.disguised &= other.disguised;
    }
}
