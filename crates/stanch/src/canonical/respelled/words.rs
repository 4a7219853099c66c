//! Cutting a text into words, each with its dictionary key and the kinds of byte in it.

use std::ops::Range;

use crate::canonical::dictionary::WordKey;

pub const LETTER: u8 = 1;
pub const LEET: u8 = 2;
const OTHER_DIGIT: u8 = 4;
pub const NOT_ASCII: u8 = 8;
pub const NOT_HEX: u8 = 16;

const CLASSES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'a'..=b'f' | b'A'..=b'F' => LETTER,
            b'g'..=b'z' | b'G'..=b'Z' => LETTER | NOT_HEX,
            b'0' | b'1' | b'3' | b'4' | b'5' | b'7' | b'8' | b'9' | b'@' | b'$' => LEET,
            b'2' | b'6' => OTHER_DIGIT,
            0x80.. => NOT_ASCII,
            _ => 0,
        };
        byte += 1;
    }
    table
};

#[derive(Clone, Copy, Default)]
pub struct Word {
    /// Where the word before it ends.
    pub gap_start: usize,
    pub start: usize,
    pub end: usize,
    pub key: WordKey,
    pub classes: u8,
}

impl Word {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn len(&self) -> usize {
        self.end - self.start
    }

    pub fn bytes<'a>(&self, text: &'a str) -> &'a [u8] {
        &text.as_bytes()[self.range()]
    }

    /// What stands between it and the word before.
    pub fn gap(&self) -> Range<usize> {
        self.gap_start..self.start
    }

    pub fn has_leet(&self) -> bool {
        self.classes & (LETTER | LEET) == LETTER | LEET
    }
}

pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let in_word = |byte: &u8| CLASSES[usize::from(*byte)] != 0;
    std::iter::from_fn(move || {
        let (gap_start, start) = (end, end + bytes[end..].iter().position(in_word)?);
        let (mut key, mut classes) = (WordKey::default(), 0);
        end = start;
        while let Some(&byte) = bytes.get(end).filter(|byte| in_word(byte)) {
            (key, classes, end) = (key.then(byte), classes | CLASSES[usize::from(byte)], end + 1);
        }
        Some(Word { gap_start, start, end, key, classes })
    })
}
