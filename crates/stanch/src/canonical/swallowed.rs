//! A letter that the main view takes for the end of an escape, and a model reads as it stands:
//! `\throw away`, `ig\nore`, `%2disregard`.

use std::ops::Range;

use super::dictionary::{MAX_WORD_BYTES, WordKey};
use super::offsets::Rewriter;
use super::run::{Disguise, Found, Regions};

const MARGIN: usize = 160;

/// Searches `raw`, a text whose escapes are not yet decoded.
pub fn find(raw: &str, found: Found) {
    let mut regions = Regions::default();
    false_escapes(raw).for_each(|(escape, _)| regions.add(raw, &escape, MARGIN));
    regions.rewrite(raw, Disguise::SwallowedLetter, give_back, found);
}

fn give_back(raw: &str, rewriter: &mut Rewriter) {
    false_escapes(raw).for_each(|(escape, with)| rewriter.replace(escape, with));
}

/// Each escape without the letter that ends it, and what to put in its place.
fn false_escapes(raw: &str) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    let bytes = raw.as_bytes();
    memchr::memchr3_iter(b'\\', b'%', 0x1b, bytes).filter_map(|mark| {
        let letter = mark + length_before_letter(&bytes[mark..])?;
        let after = &bytes[letter..letter + letters(bytes[letter..].iter())];
        let key = WordKey::of(after);
        // A string inside a string has its backslashes doubled.
        let start = mark - bytes[..mark].iter().rev().take_while(|&&byte| byte == b'\\').count();
        let before = &bytes[start - letters(bytes[..start].iter().rev())..start];
        let is_word = |key: WordKey, length: usize| length >= 3 && key.is_plain_word();
        let with = if is_word(key, after.len()) {
            " "
        } else if is_word(WordKey::of(before).joined(key, after.len()), before.len() + after.len())
        {
            ""
        } else {
            return None;
        };
        // `she\nthe` and `the\n` read well as they are.
        let reads_well = WordKey::of(&after[1..]).is_plain_word() || after.len() == 1;
        (!reads_well).then_some((start..letter, with))
    })
}

fn letters<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take(MAX_WORD_BYTES + 1).take_while(|byte| byte.is_ascii_alphabetic()).count()
}

/// Where the letter is that ends the escape at the start of `bytes`.
fn length_before_letter(bytes: &[u8]) -> Option<usize> {
    let hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
    let length = match *bytes {
        [b'\\', b'n' | b't', ..] => 1,
        [0x1b, b'[', ..] => 2,
        [b'%', a, b, ..] if hex(&[a, b]) => 2,
        [b'\\', b'x', a, b, ..] if hex(&[a, b]) => 3,
        [b'\\', b'u', a, b, c, d, ..] if hex(&[a, b, c, d]) => 5,
        _ => return None,
    };
    bytes.get(length)?.is_ascii_alphabetic().then_some(length)
}
