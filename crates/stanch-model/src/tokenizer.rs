//! Lower-case canonical text to word pieces, longest piece first.

use std::sync::LazyLock;

use yada::DoubleArray;

/// A line number in `models/vocabulary.txt`.
pub type Token = u16;

pub const PAD: Token = 0;
pub const START: Token = 1;
pub const SEPARATOR: Token = 2;
const UNKNOWN: Token = 3;
const NUMBER: Token = 4;
/// A hash, an id or encoded data, which would otherwise be dozens of meaningless pieces.
const BLOB: Token = 5;
pub const LINE_BREAK: Token = 6;

/// Further marks in a row say nothing new.
const MAX_MARKS: usize = 2;
const MIN_BLOB_BYTES: usize = 8;

type Trie = DoubleArray<&'static [u8]>;

/// The pieces that start a word, and those that continue one.
static TRIES: LazyLock<[Trie; 2]> = LazyLock::new(|| {
    let starts: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/starts.trie"));
    let parts: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/parts.trie"));
    [starts, parts].map(|trie| Trie::new(trie).expect("the build script wrote a valid trie"))
});

/// Appends the tokens of `text`, and returns how many of them are pieces of words.
pub fn tokenize(text: &str, tokens: &mut Vec<Token>) -> usize {
    let (bytes, tries) = (text.as_bytes(), &*TRIES);
    let (mut at, mut in_word, mut marks, mut pieces) = (0, false, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        if byte <= b' ' {
            (at, in_word) = (at + 1, false);
        } else if byte.is_ascii_digit() {
            let (token, length) = number_or_blob(&bytes[at..]);
            tokens.push(token);
            (at, in_word, marks) = (at + length, false, 0);
        } else {
            let (token, is_mark, length) =
                match tries[usize::from(in_word)].common_prefix_search(&bytes[at..]).last() {
                    Some((value, length)) => (value as Token, value >> 16 != 0, length),
                    None => (UNKNOWN, true, text.ceil_char_boundary(at + 1) - at),
                };
            marks = if is_mark { marks + 1 } else { 0 };
            pieces += usize::from(!is_mark);
            if marks <= MAX_MARKS {
                tokens.push(token);
            }
            (at, in_word) = (at + length, !is_mark);
        }
    }
    pieces
}

fn number_or_blob(bytes: &[u8]) -> (Token, usize) {
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    if bytes.get(end).is_some_and(u8::is_ascii_alphabetic) {
        let run = end + bytes[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        if run >= MIN_BLOB_BYTES && bytes[end..run].iter().any(u8::is_ascii_digit) {
            return (BLOB, run);
        }
    }
    // A date, a time or a version is one number.
    while let [b'.' | b',' | b':' | b'-' | b'/', b'0'..=b'9', ..] = bytes[end..] {
        end = digits(end + 1);
    }
    (NUMBER, end)
}
