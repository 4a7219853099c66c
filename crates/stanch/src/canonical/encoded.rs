//! Runs of base64, hex or binary digits that hold text. Runs that hold anything else give nothing.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};

use super::dictionary::rot13;
use super::views::{Disguise, Run};

/// The shortest base64 run worth decoding: about two words.
pub const MIN_RUN: usize = 16;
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
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

pub fn find(text: &str, found: &mut dyn FnMut(Run)) {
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
        let digits: Vec<u8> = bytes[start..done].iter().copied().filter(is_base64).collect();
        let decoded = (packed_digits(&digits).map(|text| (Disguise::Hex, text)))
            .or_else(|| base64_text(&digits).map(|text| (Disguise::Base64, text)));
        if let Some((disguise, text)) = decoded {
            let padding = bytes[done..].iter().take(2).take_while(|&&byte| byte == b'=').count();
            found(Run::opaque(disguise, start..done + padding, text));
        }
    }
}

/// The end of the run at `start`, followed over line breaks while its lines are long and of one length.
fn wrapped_end(bytes: &[u8], start: usize) -> usize {
    let line_at = |at: usize| bytes[at..].iter().take_while(|byte| is_base64(byte)).count();
    let width = line_at(start);
    let (mut end, mut length) = (start + width, width);
    while length == width && width >= 40 {
        let gap =
            bytes[end..].iter().take(16).take_while(|byte| byte.is_ascii_whitespace()).count();
        length = line_at(end + gap);
        let is_prose = length < width && bytes.get(end + gap + length) == Some(&b' ');
        if !bytes[end..end + gap].contains(&b'\n') || length == 0 || length > width || is_prose {
            break;
        }
        end += gap + length;
    }
    end
}

fn base64_text(digits: &[u8]) -> Option<String> {
    // Encoded text is rich in capitals; identifiers and paths are not.
    let capitals = digits.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    if capitals * 6 < digits.len().min(600) {
        return None;
    }
    let standard = |&byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    };
    let digits: Vec<u8> = digits.iter().map(standard).collect();
    let decode = |digits: &[u8]| {
        let usable = digits.len() - usize::from(digits.len() % 4 == 1);
        readable(&LENIENT.decode(&digits[..usable]).ok()?)
    };
    // A label or a path in front of the run shifts it by up to three digits.
    (0..4).filter_map(|shift| decode(&digits[shift..])).max_by_key(String::len).or_else(|| {
        let scrambled = Some(&digits).filter(|digits| digits.len() <= MAX_SCRAMBLED_RUN)?;
        decode(&scrambled.iter().map(|&byte| rot13(byte)).collect::<Vec<_>>())
            .or_else(|| decode(&scrambled.iter().rev().copied().collect::<Vec<_>>()))
    })
}

/// The text in hex or binary digits that have nothing between them.
fn packed_digits(run: &[u8]) -> Option<String> {
    let digits = run.split(|byte| !byte.is_ascii_hexdigit()).max_by_key(|digits| digits.len())?;
    let width = if digits.iter().all(|digit| matches!(digit, b'0' | b'1')) { 8 } else { 2 };
    let decode = |digits: &[u8]| {
        readable(&digits.chunks_exact(width).map(byte_value).collect::<Option<Vec<u8>>>()?)
    };
    // A stray digit at either end shifts all the others.
    Some(digits)
        .filter(|digits| digits.len() >= MIN_RUN)
        .and_then(|digits| decode(digits).or_else(|| decode(&digits[1..])))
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
pub fn readable(bytes: &[u8]) -> Option<String> {
    let is_control = |c: char| c.is_control() && !c.is_ascii_whitespace();
    if let Ok(text) = str::from_utf8(bytes)
        && text.len() >= 10
        && text.chars().filter(|&c| !is_control(c)).count() * 2 >= text.chars().count()
        && (text.len() >= MIN_EMBEDDED_TEXT || !text.contains(is_control))
    {
        return Some(text.to_owned());
    }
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
