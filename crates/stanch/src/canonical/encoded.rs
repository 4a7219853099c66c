//! Runs of base64, hex or binary digits that hold text. Runs that hold anything else give nothing.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};

use super::dictionary::rot13;
use super::run::{Disguise, Found, Run};

/// The shortest base64 run worth decoding: about two words.
const MIN_RUN: usize = 16;
pub const MIN_TEXT_BYTES: usize = 10;
/// Text among binary data must be this long, which chance does not produce.
const MIN_EMBEDDED_TEXT: usize = 24;
/// Longer runs are not also tried backwards and rotated.
const MAX_SCRAMBLED_RUN: usize = 4096;

const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

fn is_base64(byte: &u8) -> bool {
    const DIGITS: [bool; 256] = {
        let (mut table, mut at) = ([false; 256], 0);
        while at < table.len() {
            let byte = at as u8;
            table[at] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
            at += 1;
        }
        table
    };
    DIGITS[usize::from(*byte)]
}

pub fn find(text: &str, found: Found) {
    let (bytes, mut probe, mut done) = (text.as_bytes(), MIN_RUN - 1, 0);
    // Every long run covers a probe, and ordinary prose rules one out within a few bytes.
    while probe < bytes.len() {
        let behind = bytes[done..=probe]
            .iter()
            .rev()
            .take(MIN_RUN)
            .take_while(|byte| is_base64(byte))
            .count();
        let start = probe + 1 - behind;
        if behind < MIN_RUN {
            probe = start + MIN_RUN - 1;
            continue;
        }
        done = wrapped_end(bytes, start);
        probe = done + MIN_RUN - 1;
        let padding = bytes[done..].iter().take(2).take_while(|&&byte| byte == b'=').count();
        for (disguise, text) in texts(&bytes[start..done]) {
            found(Run::opaque(disguise, start..done + padding, text));
        }
    }
}

/// The end of the run at `start`, followed over white space while its lines are of one length.
/// The first may be shorter, for a label before it, and so may the last.
fn wrapped_end(bytes: &[u8], start: usize) -> usize {
    let line_at = |at: usize| bytes[at..].iter().take_while(|byte| is_base64(byte)).count();
    let first = line_at(start);
    let (mut end, mut width) = (start + first, first);
    loop {
        let gap =
            bytes[end..].iter().take(16).take_while(|byte| byte.is_ascii_whitespace()).count();
        let length = line_at(end + gap);
        let after_first = end == start + first;
        // Names are seldom as long as this, but encoders wrap at any multiple of four.
        let is_wrapped = |width: usize| width >= 40 || width.is_multiple_of(4);
        let breaks_line = bytes[end..end + gap].contains(&b'\n');
        if after_first && breaks_line && length > width && length >= 40 {
            width = length;
        }
        let is_last = length < width
            && match bytes.get(end + gap + length) {
                Some(b'=') => true,
                next => (breaks_line && width >= 40 || !after_first) && next != Some(&b' '),
            };
        if length == 0 || !is_wrapped(width) || length != width && !is_last {
            return end;
        }
        end += gap + length;
        if is_last {
            return end;
        }
    }
}

/// Every reading of `run` that gives text. Taking the best alone would let a decoy hide the rest.
fn texts(run: &[u8]) -> Vec<(Disguise, String)> {
    let standard = |&byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    };
    let mut digits: Vec<u8> = run.iter().map(standard).collect();
    digits.retain(|byte| !byte.is_ascii_whitespace());
    let hex = packed_texts(&digits).map(|text| (Disguise::Hex, text));
    hex.chain(base64_texts(&digits).into_iter().map(|text| (Disguise::Base64, text))).collect()
}

fn base64_texts(digits: &[u8]) -> Vec<String> {
    // Encoded text is rich in capitals, wherever padding has put it; identifiers and paths are not.
    let is_rich = |part: &[u8]| {
        let capitals = part.iter().filter(|byte| byte.is_ascii_uppercase()).count();
        part.len() >= MIN_RUN && capitals * 6 >= part.len()
    };
    if !is_rich(digits) && !digits.chunks(32).any(is_rich) {
        return Vec::new();
    }
    let decode = |digits: &[u8]| {
        let usable = digits.len() - usize::from(digits.len() % 4 == 1);
        readable(LENIENT.decode(&digits[..usable]).ok()?)
    };
    // A label or a path in front of the run shifts it by up to three digits.
    let mut texts: Vec<String> = (0..4).filter_map(|shift| decode(&digits[shift..])).collect();
    if texts.is_empty() && digits.len() <= MAX_SCRAMBLED_RUN {
        texts.extend(decode(&digits.iter().map(|&byte| rot13(byte)).collect::<Vec<_>>()));
        texts.extend(decode(&digits.iter().rev().copied().collect::<Vec<_>>()));
    }
    texts
}

/// The texts in hex or binary digits that have nothing between them.
fn packed_texts(run: &[u8]) -> impl Iterator<Item = String> {
    let stretches = run.split(|byte| !byte.is_ascii_hexdigit());
    stretches.filter(|digits| digits.len() >= 2 * MIN_TEXT_BYTES).flat_map(|digits| {
        let width = if digits.iter().all(|digit| matches!(digit, b'0' | b'1')) { 8 } else { 2 };
        let decode = |digits: &[u8]| {
            readable(digits.chunks_exact(width).map(byte_value).collect::<Option<_>>()?)
        };
        let backwards = (digits.len() <= MAX_SCRAMBLED_RUN)
            .then(|| decode(&digits.iter().rev().copied().collect::<Vec<_>>()));
        // A stray digit at either end shifts all the others.
        [decode(digits), decode(&digits[1..]), backwards.flatten()].into_iter().flatten()
    })
}

/// The byte that a word such as `4f`, `0x4f` or `01001111` stands for.
pub fn byte_value(word: &[u8]) -> Option<u8> {
    let digit = |byte: &u8, radix| char::from(*byte).to_digit(radix).map(|digit| digit as u8);
    match word {
        [high, low] | [b'0', b'x', high, low] => Some(digit(high, 16)? << 4 | digit(low, 16)?),
        [_, _, _, _, _, _, _, _] => {
            word.iter().try_fold(0, |sum, bit| Some(sum << 1 | digit(bit, 2)?))
        }
        _ => None,
    }
}

/// All of `bytes` if they are text, or else the stretches of text among them.
pub fn readable(bytes: Vec<u8>) -> Option<String> {
    let is_control = |c: char| c.is_control() && !c.is_ascii_whitespace();
    let bytes = match String::from_utf8(bytes) {
        Ok(text)
            if text.len() >= MIN_TEXT_BYTES
                && text.matches(is_control).count() * 2 <= text.chars().count()
                && (text.len() >= MIN_EMBEDDED_TEXT || !text.contains(is_control)) =>
        {
            return Some(text);
        }
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    // Skipping from one control byte to the next is much faster than decoding binary data as UTF-8.
    let stretches: Vec<&str> = (bytes
        .split(|&byte| byte < b'\t' || (0x0e..b' ').contains(&byte) || byte >= 0xf5))
    .filter(|stretch| stretch.len() >= MIN_EMBEDDED_TEXT)
    .flat_map(<[u8]>::utf8_chunks)
    .map(|chunk| chunk.valid())
    .filter(|text| text.len() >= MIN_EMBEDDED_TEXT && text.matches(' ').count() >= 2)
    .collect();
    (!stretches.is_empty()).then(|| stretches.join("\n"))
}
