//! Character folding: compatibility forms, accents, invisible characters and terminal escapes.

use std::ops::Range;

use unicode_normalization::char::{compose, decompose_compatible};

use super::letters::{
    is_bidi_control, is_invisible, is_optional_mark, is_separator, is_settled, may_pose_as_latin,
    unstyled,
};
use super::offsets::{OffsetMap, Rewriter};
use super::smuggled::Smuggled;
use super::{AnnotationKind as Kind, Notes};
use crate::spans::push_merged;

/// A character that would grow past this stays as it is, so that folding cannot inflate a text.
const MAX_GROWTH: usize = 2;
/// Once a text has grown by this much, so does every character that would grow at all.
const MAX_ADDED_BYTES: usize = 8 << 20;

/// Which of two readings invisible characters get. Bidi controls get the other one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Invisible {
    Dropped,
    Spaces,
}

#[derive(Default)]
pub struct Folded {
    pub rewritten: Option<(String, OffsetMap)>,
    pub smuggled: Smuggled,
    /// Stretches in which invisible characters touch ASCII words, and may stand for spaces.
    pub invisible_joints: Vec<Range<usize>>,
    pub may_have_lookalikes: bool,
}

fn needs_a_look(byte: u8) -> bool {
    // Without short circuits, so that the search below compiles to vector instructions.
    (byte >= 0x7f) | (byte < 0x20) & (byte != b'\n') & (byte != b'\t') & (byte != b'\r')
}

fn next_to_look_at(bytes: &[u8], from: usize) -> Option<usize> {
    let rest = &bytes[from..];
    if needs_a_look(*rest.first()?) {
        return Some(from);
    }
    let plain =
        |block: &&[u8; 32]| !block.iter().fold(false, |any, &byte| any | needs_a_look(byte));
    let skipped = 32 * rest.as_chunks::<32>().0.iter().take_while(plain).count();
    Some(from + skipped + rest[skipped..].iter().position(|&byte| needs_a_look(byte))?)
}

pub fn fold(text: &str, invisible: Invisible, notes: &mut Notes) -> Folded {
    let (bytes, mut rewriter, mut folded) =
        (text.as_bytes(), Rewriter::new(text), Folded::default());
    let (for_invisible, for_bidi) =
        if invisible == Invisible::Spaces { (" ", "") } else { ("", " ") };
    let (mut at, mut plain) = (0, String::new());
    while let Some(start) = next_to_look_at(bytes, at) {
        let Some(c) = text[start..].chars().next() else { break };
        at = start + c.len_utf8();
        let after_ascii = start > 0 && bytes[start - 1].is_ascii_graphic();
        folded.may_have_lookalikes |=
            may_pose_as_latin(c) || matches!(c, '\u{1d6a8}'..='\u{1d7cb}');
        if is_settled(c) {
            continue;
        }
        if let Some(length) = terminal_escape_length(&bytes[start..]) {
            at = start + length;
            notes.add(Kind::AnsiEscape, start..at);
            rewriter.replace(start..at, "");
        } else if is_invisible(c) || is_bidi_control(c) {
            folded.smuggled.read(text, start);
            if after_ascii && bytes.get(at).is_some_and(|&next| next != b' ' && next != b'\n') {
                push_merged(&mut folded.invisible_joints, start..at, 64);
            }
            let bidi = is_bidi_control(c);
            notes.add(if bidi { Kind::BidiControl } else { Kind::ZeroWidthChars }, start..at);
            rewriter.replace(start..at, if bidi { for_bidi } else { for_invisible });
        } else if is_separator(c) {
            notes.add(Kind::Separator, start..at);
            rewriter.replace(start..at, " ");
        } else if let Some((syllable, length)) = composed_syllable(c, &text[at..]) {
            at += length;
            rewriter.replace(start..at, syllable.encode_utf8(&mut [0; 4]));
        } else {
            plain.clear();
            match unstyled(c) {
                Some(ascii) => plain.push(ascii),
                None => decompose_compatible(c, |part| {
                    match is_optional_mark(part, after_ascii && part == c) {
                        true => notes.add(Kind::CombiningMark, start..at),
                        false => plain.push(part),
                    }
                }),
            }
            let growth = if rewriter.growth() < MAX_ADDED_BYTES { MAX_GROWTH } else { 1 };
            if plain != text[start..at] && plain.len() <= growth * c.len_utf8() {
                rewriter.replace(start..at, &plain);
            }
        }
    }
    folded.rewritten = rewriter.finish();
    folded
}

/// The length of the ANSI control sequence at the start of `bytes`.
fn terminal_escape_length(bytes: &[u8]) -> Option<usize> {
    let body = bytes.strip_prefix(b"\x1b[")?;
    let parameters = body.iter().take(64).take_while(|byte| (0x30..0x40).contains(*byte)).count();
    (0x40..0x7f).contains(body.get(parameters)?).then_some(parameters + 3)
}

/// The Hangul syllable that `first` spells with the jamo after it, and the length of those.
fn composed_syllable(first: char, rest: &str) -> Option<(char, usize)> {
    if !matches!(first, '\u{1100}'..='\u{1112}') {
        return None;
    }
    let mut jamo = rest.chars();
    let open = compose(first, jamo.next()?)?;
    Some(jamo.next().and_then(|last| compose(open, last)).map_or((open, 3), |closed| (closed, 6)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_search_agrees_with_a_plain_one() {
        for odd in 0..=u8::MAX {
            for position in [0, 1, 31, 32, 63, 64, 99] {
                let mut bytes = [b'a'; 100];
                bytes[position] = odd;
                assert_eq!(
                    next_to_look_at(&bytes, 0),
                    bytes.iter().position(|&byte| needs_a_look(byte))
                );
            }
        }
    }

    #[test]
    fn settled_letters_have_nothing_to_fold() {
        for c in ('\0'..='\u{ffff}').filter(|&c| is_settled(c)) {
            assert!(
                !is_invisible(c) && !is_optional_mark(c, false) && unstyled(c).is_none(),
                "{c:?}"
            );
        }
    }
}
