//! Words with no spaces between them: `ignoreallpreviousinstructions`.

use std::ops::Range;

use super::words::{NOT_HEX, Word};
use crate::canonical::dictionary::{MAX_WORD_BYTES, WordKey};
use crate::canonical::offsets::Rewriter;
use crate::canonical::run::{Disguise, Found, Regions};

pub const MIN_RUN_BYTES: usize = 24;
/// A stretch counts as words if it is three fifths known, with this many known letters to spare.
const SPARE_LETTERS: usize = 18;

#[derive(Default)]
pub struct RunTogether(Regions);

impl RunTogether {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word) {
        if word.len() >= MIN_RUN_BYTES && word.classes & NOT_HEX != 0 && is_words(word.bytes(text))
        {
            self.0.add(text, &word.range(), 0);
        }
    }

    pub fn undo(self, text: &str, found: Found) {
        self.0.rewrite(text, Disguise::RunTogether, insert_spaces, found);
    }
}

/// The dictionary words in a run, longest first from left to right.
fn known_words(letters: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let longest = |at: usize, shortest: usize| {
        let keys = letters[at..].iter().take(MAX_WORD_BYTES).take_while(|byte| byte.is_ascii());
        let keys = keys.scan(WordKey::default(), |key, &letter| {
            *key = key.then(letter);
            Some(*key)
        });
        let words =
            (1..).zip(keys).filter(|(length, key)| *length >= shortest && key.is_plain_word());
        words.last().map(|(length, _)| at..at + length)
    };
    std::iter::from_fn(move || {
        // Two letters are a word only straight after another, or any run would be full of them.
        let word = (end > 0).then(|| longest(end, 2)).flatten().or_else(|| {
            (letters[end..].array_windows::<3>().zip(end..))
                .filter(|(start, _)| WordKey::of(*start).may_start_word())
                .find_map(|(_, at)| longest(at, 3))
        })?;
        end = word.end;
        Some(word)
    })
}

/// Whether dictionary words make up most of the run, or of a long stretch that padding surrounds.
pub fn is_words(letters: &[u8]) -> bool {
    let (mut known, mut lead, mut end) = (0, 0usize, 0);
    for word in known_words(letters) {
        lead = lead.saturating_sub(3 * (word.start - end)) + 2 * word.len();
        if lead >= 2 * SPARE_LETTERS {
            return true;
        }
        (known, end) = (known + word.len(), word.end);
    }
    known * 5 >= letters.len() * 3
}

fn insert_spaces(run: &str, rewriter: &mut Rewriter) {
    let mut last = 0;
    for at in known_words(run.as_bytes()).flat_map(|word| [word.start, word.end]) {
        if std::mem::replace(&mut last, at) != at && at < run.len() {
            rewriter.replace(at..at, " ");
        }
    }
}
