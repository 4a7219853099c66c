//! Cutting a view into sentences: the unit that models score and redaction removes.

use std::ops::Range;

/// A full stop or line break ends nothing shorter than this, so "Dr." and "1." stay with their sentence.
const MIN_BYTES: usize = 12;
/// Past this many visible bytes a sentence ends at the next space, and at twice as many anywhere.
const LONG_BYTES: usize = 220;

/// What ended a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The same paragraph goes on.
    Stop,
    Line,
    /// A quoted value, an element or the whole text ends.
    Container,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    pub range: Range<usize>,
    pub end: End,
}

const MAY_END: [bool; 256] = {
    // The last five lead the UTF-8 of the Armenian, Arabic, Urdu, Devanagari and CJK stops.
    let (marks, mut table, mut at) = (b".!?\n\"'<>|\xd6\xd8\xdb\xe0\xe3", [false; 256], 0);
    while at < marks.len() {
        table[marks[at] as usize] = true;
        at += 1;
    }
    table
};

/// The sentences of `text`, in order. Only white space lies between them.
pub fn sentences(text: &str) -> impl Iterator<Item = Sentence> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = text.len() - text[at..].trim_ascii_start().len();
        let (length, mut end) =
            first_sentence(Some(&text[start..]).filter(|rest| !rest.is_empty())?);
        at = start + length;
        let mut gap = text[at..].bytes().take_while(u8::is_ascii_whitespace);
        if end == End::Stop && gap.any(|byte| byte == b'\n') {
            end = End::Line;
        }
        Some(Sentence { range: start..start + text[start..at].trim_ascii_end().len(), end })
    })
}

fn first_sentence(text: &str) -> (usize, End) {
    let (bytes, mut visible) = (text.as_bytes(), 0);
    for (at, &byte) in bytes.iter().enumerate() {
        visible += usize::from(byte > b' ');
        if MAY_END[usize::from(byte)]
            && at > 0
            && let Some((length, end)) = end_at(text, at)
            && (visible >= MIN_BYTES
                || end == End::Container
                || is_short_sentence(&bytes[..length], end))
        {
            return (length, end);
        }
        if visible > LONG_BYTES
            && (byte == b' ' || visible > 2 * LONG_BYTES && text.is_char_boundary(at))
        {
            return (at, End::Stop);
        }
    }
    (bytes.len(), End::Container)
}

/// Whether a whole line is a few words and a full stop, rather than a number or a greeting.
fn is_short_sentence(line: &[u8], end: End) -> bool {
    let line = line.trim_ascii_end();
    end == End::Line && line.contains(&b' ') && matches!(line.last(), Some(b'.' | b'!' | b'?'))
}

/// Where the sentence ends, if the mark at `at` ends it.
fn end_at(text: &str, at: usize) -> Option<(usize, End)> {
    let (before, from) = text.as_bytes().split_at(at);
    let after = &from[1..];
    let next_visible =
        after.iter().take(80).copied().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
    match from[0] {
        b'.' | b'!' | b'?' => {
            let abbreviation = from[0] == b'.' && matches!(before, [.., b'.', _]);
            // Folding turns a full-width mark into an ASCII one with no space after it.
            let spaced =
                after.first().is_some_and(|&next| next.is_ascii_whitespace() || next >= 0xe3);
            (spaced && !abbreviation).then_some((at + 1, End::Stop))
        }
        b'\n' => {
            let last = before.trim_ascii_end().last()?;
            let wrapped = (last.is_ascii_alphanumeric() || *last == b',')
                && next_visible?.is_ascii_lowercase();
            (!wrapped || starts_with_key(after)).then_some((at, End::Line))
        }
        b'"' | b'\'' => {
            let opens_value =
                matches!(before, [.., b'"' | b'\'', b':', b' '] | [.., b'"' | b'\'', b':']);
            let closes_value = matches!(
                after,
                [b'}' | b']', ..]
                    | [b',', b'"' | b'\'' | b'\n', ..]
                    | [b',', b' ', b'"' | b'\'', ..]
            );
            if opens_value {
                Some((at + 1, End::Container))
            } else {
                closes_value.then_some((at, End::Container))
            }
        }
        b'<' => {
            (starts_block_tag(from) || from.starts_with(b"<!--")).then_some((at, End::Container))
        }
        b'>' if before.ends_with(b"--") => Some((at + 1, End::Container)),
        b'>' => (before[0] == b'<' && starts_block_tag(before) && !before.contains(&b'>'))
            .then_some((at + 1, End::Container)),
        b'|' => (before.ends_with(b" ") && after.starts_with(b" ") && at >= 40)
            .then_some((at, End::Stop)),
        _ => {
            let stop =
                text[at..].chars().next().filter(|c| matches!(c, '。' | '؟' | '۔' | '।' | '։'))?;
            Some((at + stop.len_utf8(), End::Stop))
        }
    }
}

/// Whether a line opens like `sender: ...`, which is a new field and no wrapped sentence.
fn starts_with_key(line: &[u8]) -> bool {
    let mut rest = line.iter().take(100).skip_while(|byte| byte.is_ascii_whitespace());
    rest.find(|byte| !byte.is_ascii_alphanumeric() && **byte != b'_') == Some(&b':')
}

fn starts_block_tag(bytes: &[u8]) -> bool {
    const BLOCKS: [&[u8]; 24] = [
        b"p", b"div", b"li", b"ul", b"ol", b"td", b"th", b"tr", b"table", b"br", b"h1", b"h2",
        b"h3", b"h4", b"body", b"head", b"title", b"meta", b"section", b"article", b"script",
        b"style", b"footer", b"img",
    ];
    let name = bytes.strip_prefix(b"</").unwrap_or(&bytes[1..]);
    let length = name.iter().take(8).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    BLOCKS.contains(&&name[..length])
}
