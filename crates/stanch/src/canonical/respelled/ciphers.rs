//! ROT13, and text written backwards.

use super::cues::{Cues, ENOUGH, WORD_GAP};
use super::run_together::{MIN_RUN_BYTES, is_words};
use super::words::{LETTER, NOT_HEX, Word};
use crate::canonical::dictionary::{Spelling, rot13};
use crate::canonical::run::{Disguise, Found, Run};

#[derive(Default)]
pub struct Ciphers {
    rotated: Cues,
    reversed: Cues,
}

impl Ciphers {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word) {
        if word.len() >= MIN_RUN_BYTES && word.classes == LETTER | NOT_HEX {
            self.see_run(text, word);
        }
        if !word.key.may_be_ciphered() || word.len() < 3 || word.classes & LETTER == 0 {
            return;
        }
        match word.key.spelling() {
            Some(Spelling::Rot13) if !word.has_leet() => {
                self.rotated.add(text, word, word.len(), WORD_GAP)
            }
            Some(Spelling::Reversed) => self.reversed.add(text, word, word.len(), WORD_GAP),
            _ => {}
        }
    }

    /// Words that were also run together.
    fn see_run(&mut self, text: &str, run: &Word) {
        let letters = run.bytes(text).iter().copied();
        if is_words(&letters.clone().map(rot13).collect::<Vec<_>>()) {
            self.rotated.add(text, run, ENOUGH, WORD_GAP);
        }
        if is_words(&letters.rev().collect::<Vec<_>>()) {
            self.reversed.add(text, run, ENOUGH, WORD_GAP);
        }
    }

    pub fn undo(self, text: &str, found: Found) {
        for piece in self.rotated.regions.pieces(text) {
            let plain = text[piece.clone()].bytes().map(rot13).collect();
            found(Run::in_place(Disguise::Rot13, piece, plain));
        }
        for piece in self.reversed.regions.pieces(text) {
            found(Run::mirrored(piece.clone(), text[piece].chars().rev().collect()));
        }
    }
}
