//! Words in disguise: ROT13, backwards, leetspeak, spaced out, run together, or split by emphasis.
//!
//! One pass over the words looks for cues. Only the text around a cue is read again.

use std::ops::Range;

use super::dictionary::{Spelling, WordKey, plain_spelling, rot13, unleet};
use super::encoded::{byte_value, readable};
use super::offsets::Rewriter;
use super::simplify::is_word_joint;
use super::views::{Disguise, Run};
use super::{push_merged, widen};

/// How far from a cue the same disguise is assumed to go on.
const MARGIN: usize = 160;
/// Cues further apart than this do not add up.
const CUE_GAP: usize = 64;
/// The weight of cues that chance does not reach: one long word, or a few short ones.
const ENOUGH: usize = 6;
const MIN_RUN_TOGETHER: usize = 24;
const MIN_SPELLED_BYTES: usize = 10;

const LETTER: u8 = 1;
const LEET: u8 = 2;
const OTHER_DIGIT: u8 = 4;
const NOT_ASCII: u8 = 8;
const NOT_HEX: u8 = 16;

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

fn in_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] != 0
}

struct Word {
    range: Range<usize>,
    key: WordKey,
    classes: u8,
}

fn words(bytes: &[u8]) -> impl Iterator<Item = Word> {
    let mut at = 0;
    std::iter::from_fn(move || {
        at += bytes[at..].iter().position(|&byte| in_word(byte))?;
        let (start, mut key, mut classes) = (at, WordKey::default(), 0);
        while let Some(&byte) = bytes.get(at).filter(|&&byte| in_word(byte)) {
            (key, classes, at) = (key.then(byte), classes | CLASSES[usize::from(byte)], at + 1);
        }
        Some(Word { range: start..at, key, classes })
    })
}

/// Adds up nearby cues for one disguise.
#[derive(Default)]
struct Cues {
    cluster: Range<usize>,
    weight: usize,
    last: WordKey,
    regions: Vec<Range<usize>>,
}

impl Cues {
    fn add(&mut self, text: &str, word: &Word, weight: usize, gap: usize) {
        if self.weight == 0 || word.range.start > self.cluster.end + gap {
            (self.cluster.start, self.weight, self.last) =
                (word.range.start, 0, WordKey::default());
        }
        // One odd word, however often it comes, is a name or an abbreviation.
        self.weight += if word.key == self.last { 0 } else { weight };
        (self.cluster.end, self.last) = (word.range.end, word.key);
        if self.weight >= ENOUGH {
            push_merged(&mut self.regions, widen(text, &self.cluster, MARGIN), 0);
        }
    }
}

/// Consecutive words that each spell one byte, as in `49 67 6e`.
#[derive(Default)]
struct SpelledBytes {
    range: Range<usize>,
    bytes: Vec<u8>,
}

impl SpelledBytes {
    fn add(&mut self, byte: u8, range: &Range<usize>, found: &mut dyn FnMut(Run)) {
        if self.bytes.is_empty() || range.start > self.range.end + 2 {
            self.flush(found);
            self.range.start = range.start;
        }
        self.bytes.push(byte);
        self.range.end = range.end;
    }

    fn flush(&mut self, found: &mut dyn FnMut(Run)) {
        if self.bytes.len() >= MIN_SPELLED_BYTES
            && let Some(text) = readable(&self.bytes)
        {
            found(Run::opaque(Disguise::Hex, self.range.clone(), text));
        }
        self.bytes.clear();
    }
}

pub fn find(text: &str, found: &mut dyn FnMut(Run)) {
    let bytes = text.as_bytes();
    let [mut rotated, mut reversed, mut leet, mut spaced, mut emphasised] =
        [(); 5].map(|()| Cues::default());
    let (mut spelled, mut joined, mut previous_end) =
        (SpelledBytes::default(), WordKey::default(), 0);
    for word in words(bytes) {
        let (length, letters) = (word.range.len(), &bytes[word.range.clone()]);
        let has_leet = word.classes & (LETTER | LEET) == LETTER | LEET;
        if length >= 3 && word.classes & LETTER != 0 {
            match word.key.spelling() {
                Some(Spelling::Rot13) if !has_leet => rotated.add(text, &word, length, CUE_GAP),
                Some(Spelling::Reversed) => reversed.add(text, &word, length, CUE_GAP),
                Some(Spelling::Plain) if has_leet && is_leet(letters) => {
                    leet.add(text, &word, length, CUE_GAP)
                }
                None if word.classes == LETTER | LEET | NOT_HEX
                    && is_leet(letters)
                    && length <= 14 =>
                {
                    leet.add(text, &word, 1, 12);
                }
                None if length >= MIN_RUN_TOGETHER
                    && word.classes & (NOT_ASCII | NOT_HEX) == NOT_HEX =>
                {
                    split_into_words(text, word.range.clone()).into_iter().for_each(&mut *found);
                }
                _ => {}
            }
        } else if length <= 3
            && word.classes & (LETTER | NOT_ASCII) != 0
            && is_lone_letter(&text[word.range.clone()])
        {
            spaced.add(text, &word, 1, 3);
        }
        if length <= 8
            && (word.classes & NOT_HEX == 0 || length == 4)
            && let Some(byte) = byte_value(letters)
        {
            spelled.add(byte, &word.range, found);
        }
        let gap = &bytes[previous_end..word.range.start];
        if previous_end > 0 && gap[0] != b' ' && is_emphasis(gap) {
            joined = joined.extended(letters);
            let weight =
                if joined.is_plain_word() && !word.key.is_plain_word() { ENOUGH } else { 1 };
            if gap != b"_" || weight == ENOUGH {
                emphasised.add(text, &word, weight, 24);
            }
        } else {
            joined = word.key;
        }
        previous_end = word.range.end;
    }
    spelled.flush(found);

    for region in rotated.regions {
        found(Run::in_place(
            Disguise::Rot13,
            region.clone(),
            bytes[region].iter().map(|&byte| rot13(byte)).collect(),
        ));
    }
    for region in reversed.regions {
        found(Run::mirrored(region.clone(), text[region].chars().rev().collect()));
    }
    for region in leet.regions {
        found(Run::in_place(Disguise::Leetspeak, region.clone(), without_leet(&bytes[region])));
    }
    spaced
        .regions
        .into_iter()
        .filter_map(|region| close_up_letters(text, region))
        .for_each(&mut *found);
    emphasised
        .regions
        .into_iter()
        .filter_map(|region| without_emphasis(text, region))
        .for_each(found);
}

fn is_lone_letter(word: &str) -> bool {
    let mut chars = word.chars();
    chars.next().is_some_and(char::is_alphabetic) && chars.next().is_none()
}

fn is_emphasis(gap: &[u8]) -> bool {
    gap.len() <= 6 && gap.iter().all(|&byte| is_word_joint(byte) && byte != b'+' || byte == b'`')
}

/// Whether digits or signs stand among the letters, and not just around them as in `$name` or `utf8`.
fn is_leet(word: &[u8]) -> bool {
    let is_sign = |byte: &u8| matches!(byte, b'$' | b'@');
    !(word.first().is_some_and(is_sign) && word[1..].iter().all(u8::is_ascii_alphabetic))
        && (word.len() <= 4
            || word
                .windows(2)
                .any(|pair| !pair[0].is_ascii_alphabetic() && pair[1].is_ascii_alphabetic())
            || WordKey::of(word).is_plain_word())
}

fn without_leet(region: &[u8]) -> Vec<u8> {
    let mut plain = region.to_vec();
    for word in words(region).filter(|word| word.classes & LEET != 0) {
        let letters = &mut plain[word.range];
        let known = if letters.contains(&b'1') { plain_spelling(letters) } else { None };
        if word.classes & (LETTER | NOT_ASCII) != 0 || word.key.is_plain_word() {
            for (at, letter) in letters
                .iter_mut()
                .enumerate()
                .filter(|(_, letter)| letter.is_ascii() && !letter.is_ascii_alphabetic())
            {
                *letter = known.map_or(unleet(*letter), |known| known[at]);
            }
        }
    }
    plain
}

/// Drops the separator that stands most often between lone letters.
fn close_up_letters(text: &str, region: Range<usize>) -> Option<Run> {
    let spaced = &text[region.clone()];
    let lone: Vec<Range<usize>> = (words(spaced.as_bytes()).map(|word| word.range))
        .filter(|range| is_lone_letter(&spaced[range.clone()]))
        .take(64)
        .collect();
    let gaps: Vec<&str> = lone.windows(2).map(|pair| &spaced[pair[0].end..pair[1].start]).collect();
    let separator = gaps
        .iter()
        .filter(|gap| gap.len() <= 3)
        .max_by_key(|gap| gaps.iter().filter(|other| other == gap).count())?;
    let starts_long_word = |chars: &mut dyn Iterator<Item = char>| {
        chars.take(2).filter(|c| c.is_alphanumeric()).count() == 2
    };
    let (mut rewriter, mut at) = (Rewriter::new(spaced), 0);
    while let Some(c) = spaced[at..].chars().next() {
        at += c.len_utf8();
        if let Some(rest) = spaced[at..].strip_prefix(separator)
            && !starts_long_word(&mut rest.chars())
            && !starts_long_word(&mut spaced[..at].chars().rev())
        {
            rewriter.replace(at..at + separator.len(), "");
            at += separator.len();
        }
    }
    Run::rewritten(Disguise::SpacedLetters, region, rewriter)
}

fn without_emphasis(text: &str, region: Range<usize>) -> Option<Run> {
    let marked = &text[region.clone()];
    let mut rewriter = Rewriter::new(marked);
    for (at, _) in marked.bytes().enumerate().filter(|(_, byte)| is_emphasis(&[*byte])) {
        rewriter.replace(at..at + 1, "");
    }
    Run::rewritten(Disguise::Emphasis, region, rewriter)
}

/// Puts spaces into a long run of letters, if dictionary words make up most of it.
fn split_into_words(text: &str, run: Range<usize>) -> Option<Run> {
    let letters = &text.as_bytes()[run.clone()];
    let (mut rewriter, mut at, mut known, mut after_word) =
        (Rewriter::new(&text[run.clone()]), 0, 0, false);
    while at < letters.len() {
        let (mut key, mut longest) = (WordKey::default(), 0);
        for (length, &letter) in (1..=14).zip(&letters[at..]) {
            key = key.then(letter);
            if (length >= 3 || length == 2 && after_word) && key.is_plain_word() {
                longest = length;
            }
        }
        if at > 0 && (longest > 0 || after_word) {
            rewriter.replace(at..at, " ");
        }
        (at, known, after_word) = (at + longest.max(1), known + longest, longest > 0);
        if at > 64 && known * 4 < at {
            return None;
        }
    }
    Run::rewritten(Disguise::RunTogether, run, rewriter).filter(|_| known * 5 >= letters.len() * 3)
}
