//! Consecutive words that each spell one byte: `49 67 6e`.

use std::ops::Range;

use super::words::{NOT_HEX, Word};
use crate::canonical::encoded::{MIN_TEXT_BYTES, byte_value, readable};
use crate::canonical::run::{Disguise, Found, Run};

/// Room for a comma, a line break and an indent.
const MAX_GAP: usize = 12;

#[derive(Default)]
pub struct SpelledBytes {
    range: Range<usize>,
    bytes: Vec<u8>,
}

impl SpelledBytes {
    #[inline]
    pub fn see(&mut self, text: &str, word: &Word, found: Found) {
        let may_be_byte = (word.classes & NOT_HEX == 0) | (text.as_bytes()[word.start] == b'0');
        if !(may_be_byte & (word.len() > 1)) {
            return;
        }
        let Some(byte) = byte_value(word.bytes(text)) else { return };
        if self.bytes.is_empty() || word.gap_start != self.range.end || word.gap().len() > MAX_GAP {
            self.flush(found);
            self.range.start = word.start;
        }
        self.bytes.push(byte);
        self.range.end = word.end;
    }

    pub fn flush(&mut self, found: Found) {
        if self.bytes.len() >= MIN_TEXT_BYTES
            && let Some(text) = readable(std::mem::take(&mut self.bytes))
        {
            found(Run::opaque(Disguise::Hex, self.range.clone(), text));
        }
        self.bytes.clear();
    }
}
