//! Emphasis inside words: `**ig**nore`.

use super::cues::{Cues, ENOUGH};
use super::words::Word;
use crate::canonical::dictionary::WordKey;
use crate::canonical::offsets::Rewriter;
use crate::canonical::run::{Disguise, Found};

const MAX_MARKS: usize = 6;
const CUE_GAP: usize = 24;

#[derive(Default)]
pub struct Emphasis {
    cues: Cues,
    /// The pieces so far that only emphasis has parted.
    joined: WordKey,
}

impl Emphasis {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word) {
        let before = std::mem::replace(&mut self.joined, word.key);
        if !is_mark(&text.as_bytes()[word.gap_start]) || word.gap_start == 0 {
            return;
        }
        let gap = &text.as_bytes()[word.gap()];
        if gap.len() <= MAX_MARKS && gap.iter().all(is_mark) {
            self.joined = before.joined(word.key, word.len());
            let mends_word = self.joined.is_plain_word() && !word.key.is_plain_word();
            if mends_word || gap != b"_" {
                self.cues.add(text, word, if mends_word { ENOUGH } else { 1 }, CUE_GAP);
            }
        }
    }

    pub fn undo(self, text: &str, found: Found) {
        self.cues.regions.rewrite(text, Disguise::Emphasis, drop_marks, found);
    }
}

fn is_mark(&byte: &u8) -> bool {
    (byte == b'_') | (byte == b'*') | (byte == b'~') | (byte == b'`')
}

fn drop_marks(text: &str, rewriter: &mut Rewriter) {
    for (at, _) in text.bytes().enumerate().filter(|(_, byte)| is_mark(byte)) {
        rewriter.replace(at..at + 1, "");
    }
}
