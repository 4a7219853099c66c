//! Letters of other scripts that stand in for Latin ones. Real Greek and Russian stay as they are.

use super::letters::{latin_twin, may_pose_as_latin};
use super::offsets::{OffsetMap, Rewriter};
use super::{AnnotationKind, Notes};

/// A word made of twins alone counts as Latin this many bytes after a mixed one, until a foreign word comes.
const LATIN_REACH: usize = 48;

/// Whether some possible twin sits beside an ASCII letter.
fn any_touches_latin(text: &str) -> bool {
    let bytes = text.as_bytes();
    // Only where ASCII meets another script is a character decoded.
    let meets = |at: usize| (bytes[at] ^ bytes[at + 1]) >= 0x80;
    !text.is_ascii()
        && (0..bytes.len() - 1).filter(|&at| meets(at)).any(|at| {
            let (before, after) = text.split_at(at + 1);
            bytes[at].is_ascii_alphabetic() && after.starts_with(may_pose_as_latin)
                || bytes[at + 1].is_ascii_alphabetic() && before.ends_with(may_pose_as_latin)
        })
}

pub fn replace(text: &str, notes: &mut Notes) -> Option<(String, OffsetMap)> {
    if !any_touches_latin(text) {
        return None;
    }
    let (mut rewriter, mut latin_until) = (Rewriter::new(text), 0);
    for word in text.split(|c: char| !c.is_ascii_alphabetic() && !may_pose_as_latin(c)) {
        let start = text.substr_range(word).expect("the word was split from the text").start;
        let mixed = word.bytes().any(|byte| byte.is_ascii());
        let in_latin = mixed || start < latin_until;
        if word.is_ascii() || !in_latin {
            continue;
        }
        if !word.chars().all(|c| c.is_ascii() || latin_twin(c).is_some()) {
            latin_until = 0;
            continue;
        }
        if mixed {
            latin_until = start + word.len() + LATIN_REACH;
        }
        for (at, c) in word.char_indices().filter(|(_, c)| !c.is_ascii()) {
            let range = start + at..start + at + c.len_utf8();
            notes.add(AnnotationKind::Confusable, range.clone());
            rewriter.replace(range, latin_twin(c).unwrap_or(c).encode_utf8(&mut [0; 4]));
        }
    }
    rewriter.finish()
}
