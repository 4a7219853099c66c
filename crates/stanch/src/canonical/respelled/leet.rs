//! Leetspeak: `1gn0r3`.

use super::cues::{Cues, WORD_GAP};
use super::words::{LEET, LETTER, NOT_ASCII, NOT_HEX, Word, words};
use crate::canonical::dictionary::{MAX_WORD_BYTES, Spelling, plain_spelling, unleet};
use crate::canonical::run::{Disguise, Found, Run};

/// Unknown words with digits in them add up only when they follow one another this closely.
const UNKNOWN_WORD_GAP: usize = 12;

#[derive(Default)]
pub struct Leet(Cues);

impl Leet {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word) {
        if !word.has_leet() || !(3..=MAX_WORD_BYTES).contains(&word.len()) || !is_leet(text, word) {
            return;
        }
        match word.key.spelling() {
            Some(Spelling::Plain) => self.0.add(text, word, word.len(), WORD_GAP),
            None if word.classes == LETTER | LEET | NOT_HEX => {
                self.0.add(text, word, 1, UNKNOWN_WORD_GAP)
            }
            _ => {}
        }
    }

    pub fn undo(self, text: &str, found: Found) {
        for piece in self.0.regions.pieces(text) {
            found(Run::in_place(Disguise::Leetspeak, piece.clone(), without_leet(&text[piece])));
        }
    }
}

/// Whether digits or signs stand among the letters, and not just around them as in `$name` or `utf8`.
fn is_leet(text: &str, word: &Word) -> bool {
    let bytes = word.bytes(text);
    let is_variable =
        matches!(bytes, [b'$' | b'@', name @ ..] if name.iter().all(u8::is_ascii_alphabetic));
    let precedes_letter =
        |[first, second]: &[u8; 2]| !first.is_ascii_alphabetic() && second.is_ascii_alphabetic();
    !is_variable
        && (bytes.len() <= 4
            || bytes.array_windows().any(precedes_letter)
            || word.key.is_plain_word())
}

fn without_leet(text: &str) -> Vec<u8> {
    let mut plain = text.as_bytes().to_vec();
    for word in words(text).filter(|word| word.classes & LEET != 0) {
        if word.classes & (LETTER | NOT_ASCII) == 0 && !word.key.is_plain_word() {
            continue;
        }
        let letters = &mut plain[word.range()];
        let known = if letters.contains(&b'1') { plain_spelling(letters) } else { None };
        for (at, letter) in letters.iter_mut().enumerate() {
            if letter.is_ascii() && !letter.is_ascii_alphabetic() {
                *letter = known.map_or(unleet(*letter), |known| known[at]);
            }
        }
    }
    plain
}
