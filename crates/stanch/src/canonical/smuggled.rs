//! Text spelled in characters that draw nothing: Unicode tags, and variation selectors as bytes.

use std::ops::Range;

use crate::hit::MAX_FINDINGS;

/// The characters of one run may be spread between visible ones, this many bytes apart at most.
const MAX_GAP: usize = 24;
/// Fewer smuggled characters than this cannot say anything.
const MIN_LENGTH: usize = 4;

fn tag_byte(c: char) -> Option<u8> {
    matches!(c, '\u{e0000}'..='\u{e007f}').then_some(c as u32 as u8)
}

fn selector_byte(c: char) -> Option<u8> {
    match c {
        '\u{fe00}'..='\u{fe0f}' => Some((c as u32 - 0xfe00) as u8),
        '\u{e0100}'..='\u{e01ef}' => Some((c as u32 - 0xe0100 + 16) as u8),
        _ => None,
    }
}

/// Whether `c` can carry a smuggled byte.
pub fn is_carrier(c: char) -> bool {
    tag_byte(c).or(selector_byte(c)).is_some()
}

/// What the carriers in one text spell.
#[derive(Default)]
pub struct Smuggled {
    runs: Vec<(Range<usize>, Vec<u8>)>,
    /// Runs that say nothing alone, read as one, so that spreading a text thin does not hide it.
    strays: Option<(Range<usize>, Vec<u8>)>,
    read_to: usize,
}

impl Smuggled {
    /// Reads the run at `start`, if a new one starts there.
    pub fn read(&mut self, text: &str, start: usize) {
        if start < self.read_to || !text[start..].starts_with(is_carrier) {
            return;
        }
        let (end, bytes) = read_run(text, start);
        self.read_to = end;
        if says_something(&bytes) && self.runs.len() < MAX_FINDINGS {
            self.runs.push((start..end, bytes));
        } else if bytes.iter().any(|&byte| byte >= b' ') {
            let (range, strays) = self.strays.get_or_insert((start..end, Vec::new()));
            range.end = end;
            strays.extend(bytes);
        }
    }

    /// Each hidden text, by its place.
    pub fn finish(self) -> impl Iterator<Item = (Range<usize>, String)> {
        let strays = self.strays.filter(|(_, bytes)| says_something(bytes));
        (self.runs.into_iter().chain(strays))
            .map(|(range, bytes)| (range, String::from_utf8_lossy_owned(bytes)))
    }
}

/// A doubled emoji selector, or the ends of the ranges in a Unicode table, spell no letters or digits.
fn says_something(bytes: &[u8]) -> bool {
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || (0x80..0xf5).contains(*byte);
    bytes.iter().filter(in_word).count() >= MIN_LENGTH
}

/// Where the carriers from `start` on end, and the bytes of those that have no honest use.
fn read_run(text: &str, start: usize) -> (usize, Vec<u8>) {
    let rest = &text[start..];
    let mut previous = text[..start].chars().next_back();
    if previous == Some('🏴')
        && let Some(flag) = ["gbeng", "gbsct", "gbwls"].iter().find(|flag| spells_flag(rest, flag))
    {
        return (start + 4 * (flag.len() + 1), Vec::new());
    }
    let (mut bytes, mut end) = (Vec::new(), 0);
    for (at, c) in rest.char_indices() {
        // One selector after an emoji or an ideograph picks its glyph.
        let picks_glyph = previous.is_some_and(|base| match c {
            '\u{fe00}'..='\u{fe0f}' => !is_carrier(base),
            // No ideograph has more than 32 registered glyphs.
            '\u{e0100}'..='\u{e011f}' => is_ideograph(base),
            _ => false,
        }) && !rest[at + c.len_utf8()..].starts_with(is_carrier);
        match tag_byte(c).or(selector_byte(c).filter(|_| !picks_glyph)) {
            Some(byte) => {
                bytes.push(byte);
                end = at + c.len_utf8();
            }
            None if at == 0 || c == '🏴' || at - end > MAX_GAP => break,
            None => {}
        }
        previous = Some(c);
    }
    (start + end, bytes)
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

fn spells_flag(tags: &str, region: &str) -> bool {
    let mut spelled = tags.chars().map(tag_byte);
    region.bytes().chain([0x7f]).all(|byte| spelled.next() == Some(Some(byte)))
}
