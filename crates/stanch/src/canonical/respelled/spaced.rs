//! Letters set apart: `i g n o r e`.

use std::{collections::BTreeSet, ops::Range};

use super::cues::Cues;
use super::words::{NOT_ASCII, Word, words};
use crate::canonical::offsets::Rewriter;
use crate::canonical::run::{Disguise, Found};

const MAX_SEPARATOR_BYTES: usize = 8;
/// A gap that comes this many times in a row stands between letters, and not between words.
const MIN_STREAK: usize = 3;

#[derive(Default)]
pub struct Spaced {
    cues: Cues,
    last_gap_length: usize,
}

impl Spaced {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word) {
        let is_short = (word.len() == 1) | (word.len() <= 3) & (word.classes == NOT_ASCII);
        if !is_short || !is_lone(text, word) {
            return;
        }
        // Letters may stand further apart if they do so evenly.
        let gap = word.gap().len();
        let is_even = gap == self.last_gap_length && gap <= MAX_SEPARATOR_BYTES;
        // Digits carry a row of letters on, as in spaced hex, but alone they are a table.
        let weight = usize::from(text[word.range()].starts_with(char::is_alphabetic));
        self.cues.add(text, word, weight, if is_even { gap.max(3) } else { 3 });
        self.last_gap_length = gap;
    }

    pub fn undo(self, text: &str, found: Found) {
        self.cues.regions.rewrite(text, Disguise::SpacedLetters, close_up, found);
    }
}

fn is_lone(text: &str, word: &Word) -> bool {
    text.ceil_char_boundary(word.start + 1) == word.end
}

/// The gaps that have a lone character on each side.
fn gaps(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut follows_lone = false;
    words(text).filter_map(move |word| {
        let lone = is_lone(text, &word);
        (std::mem::replace(&mut follows_lone, lone) && lone).then(|| word.gap())
    })
}

/// What stands between the letters of words. There may be several, or a decoy would hide the real one.
fn separators(text: &str) -> BTreeSet<&str> {
    let gaps: Vec<&str> =
        gaps(text).filter(|gap| gap.len() <= MAX_SEPARATOR_BYTES).map(|gap| &text[gap]).collect();
    let streaks = gaps.chunk_by(|a, b| a == b).filter(|streak| streak.len() >= MIN_STREAK);
    let regular: BTreeSet<&str> = streaks.map(|streak| streak[0]).collect();
    if regular.is_empty() { gaps.into_iter().collect() } else { regular }
}

/// A longer gap holds a space or a mark of the text itself after each separator, and those stay.
fn close_up(text: &str, rewriter: &mut Rewriter) {
    let separators = separators(text);
    for gap in gaps(text) {
        let mut at = gap.start;
        while at < gap.end {
            let mut ends = (at + 1..=gap.end.min(at + MAX_SEPARATOR_BYTES)).rev();
            if let Some(end) = ends.find(|&end| separators.contains(&text[at..end])) {
                rewriter.replace(at..end, "");
                at = end;
            }
            at += 1;
        }
    }
}
