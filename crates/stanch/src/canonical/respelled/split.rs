//! Words cut in two or three: `ig nore`, `in.struc.tions`, or a hyphen at the end of a line.

use std::ops::Range;

use super::cues::MARGIN;
use super::words::{NOT_ASCII, Word, words};
use crate::canonical::dictionary::{MIN_LONG_WORD_BYTES, WordKey};
use crate::canonical::offsets::Rewriter;
use crate::canonical::run::{Disguise, Found, Regions};

const MAX_CUT_BYTES: usize = 5;

#[derive(Default)]
pub struct Split {
    trail: Trail,
    regions: Regions,
}

impl Split {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word) {
        if let Some(whole) = self.trail.mended_by(text, word) {
            self.regions.add(text, &whole, MARGIN);
        }
    }

    pub fn undo(self, text: &str, found: Found) {
        self.regions.rewrite(text, Disguise::SplitWords, mend, found);
    }
}

/// The last two words.
#[derive(Default)]
struct Trail {
    starts: [usize; 2],
    /// The keys of the last word, and of the two joined.
    keys: [WordKey; 2],
}

impl Trail {
    /// Moves on to `word`, and gives the place of the long word whose last piece it is.
    #[inline]
    fn mended_by(&mut self, text: &str, word: &Word) -> Option<Range<usize>> {
        let Self { starts, keys } = *self;
        let joined = keys.map(|key| key.joined(word.key, word.len()));
        *self = Self { starts: [word.start, starts[0]], keys: [word.key, joined[0]] };
        let may_be_word = joined[0].may_be_long_word() | joined[1].may_be_long_word();
        may_be_word.then(|| whole_word(text, starts, joined, *word))?
    }
}

#[cold]
fn whole_word(
    text: &str,
    starts: [usize; 2],
    keys: [WordKey; 2],
    last: Word,
) -> Option<Range<usize>> {
    // `user's` and `prompt(s)` are written so on purpose.
    let is_ending = last.len() == 1 && matches!(text.as_bytes()[last.gap()], [b'\'' | b'(']);
    let wholes = starts.into_iter().zip(keys).rev().filter(|(_, key)| key.is_plain_word());
    (wholes.map(|(start, _)| start..last.end))
        .find(|whole| !is_ending && is_cut_word(&text[whole.clone()]))
}

fn is_cut_word(pieces: &str) -> bool {
    let is_piece = |word: Word| word.gap().len() <= MAX_CUT_BYTES && word.classes & NOT_ASCII == 0;
    words(pieces).all(is_piece)
        && words(pieces).count() > 1
        && words(pieces).map(|word| word.len()).sum::<usize>() >= MIN_LONG_WORD_BYTES
}

fn mend(text: &str, rewriter: &mut Rewriter) {
    let (mut trail, mut done) = (Trail::default(), 0);
    for word in words(text) {
        let Some(whole) = trail.mended_by(text, &word) else { continue };
        for piece in words(&text[whole.clone()]).skip(1) {
            if whole.start + piece.gap_start >= done {
                done = whole.start + piece.start;
                rewriter.replace(whole.start + piece.gap_start..done, "");
            }
        }
    }
}
