//! One mark in the place of every space: `ignore.all.previous`.

use super::cues::MARGIN;
use super::words::{Word, words};
use crate::canonical::offsets::Rewriter;
use crate::canonical::run::{Disguise, Found, Regions};

/// Marks that phrases do not already read as a space.
const MARKS: &[u8] = b".,;:/\\|!=^#";
const MAX_SEPARATOR_BYTES: usize = 3;
/// The letters of dictionary words, from the third word on, that tell a sentence from a path or a list.
const MIN_KNOWN_BYTES: usize = 12;

#[derive(Default)]
pub struct Separators {
    /// The first byte and the length of the last gap.
    last_gap: (u8, usize),
    /// Where the words that share a separator end, and the letters of the known ones among them.
    streak_end: usize,
    known: usize,
    regions: Regions,
}

impl Separators {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word) {
        let gap = (text.as_bytes()[word.gap_start], word.gap().len());
        let last = std::mem::replace(&mut self.last_gap, gap);
        let is_space = (gap.0 == b' ') & (gap.1 == 1);
        if !((gap.0 == last.0) & (gap.1 == last.1) & !is_space) || !is_separator(&text[word.gap()])
        {
            return;
        }
        let goes_on = std::mem::replace(&mut self.streak_end, word.end) == word.gap_start;
        let known = if word.key.is_plain_word() { word.len() } else { 0 };
        self.known = known + if goes_on { self.known } else { 0 };
        if goes_on && known > 0 && self.known >= MIN_KNOWN_BYTES {
            self.regions.add(text, &word.range(), MARGIN);
        }
    }

    pub fn undo(self, text: &str, found: Found) {
        self.regions.rewrite(text, Disguise::Separators, restore_spaces, found);
    }
}

fn is_separator(gap: &str) -> bool {
    let marks = gap.trim_matches(' ');
    gap.len() <= MAX_SEPARATOR_BYTES
        && !marks.is_empty()
        && marks.bytes().all(|byte| MARKS.contains(&byte))
}

fn restore_spaces(text: &str, rewriter: &mut Rewriter) {
    let gaps: Vec<_> = words(text).map(|word| word.gap()).collect();
    for streak in gaps.chunk_by(|a, b| text[a.clone()] == text[b.clone()]) {
        if streak.len() >= 3 && is_separator(&text[streak[0].clone()]) {
            streak.iter().for_each(|gap| rewriter.replace(gap.clone(), " "));
        }
    }
}
