//! One round of decoding percent escapes, HTML entities and backslash escapes.

use super::offsets::{OffsetMap, Rewriter};
use super::{AnnotationKind, Notes};

const MAX_ENTITY_BYTES: usize = 40;
const MAX_BACKSLASHES: usize = 64;

pub fn unescape(text: &str, notes: &mut Notes) -> Option<(String, OffsetMap)> {
    let (mut rewriter, mut at, mut decoded) = (Rewriter::new(text), 0, String::new());
    while let Some(offset) = memchr::memchr3(b'%', b'&', b'\\', &text.as_bytes()[at..]) {
        let start = at + offset;
        let rest = &text[start..];
        decoded.clear();
        let (kind, length) = match rest.as_bytes()[0] {
            b'%' => (AnnotationKind::UrlEncoded, escaped_bytes(rest, "%", &mut decoded)),
            b'&' => (AnnotationKind::UrlEncoded, entity(rest, &mut decoded)),
            _ => (AnnotationKind::BackslashEscape, backslash(rest, &mut decoded)),
        };
        at = start + length.unwrap_or_else(|| backslashes(rest).max(1));
        if length.is_some() {
            notes.add(kind, start..at);
            rewriter.replace(start..at, &decoded);
        }
    }
    rewriter.finish()
}

fn backslashes(text: &str) -> usize {
    text.bytes().take(MAX_BACKSLASHES).take_while(|&byte| byte == b'\\').count()
}

fn number(text: &str, digits: usize, radix: u32) -> Option<u32> {
    let digits = text.as_bytes().get(..digits)?;
    digits.iter().try_fold(0u32, |sum, &digit| {
        sum.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?)
    })
}

/// One character whose UTF-8 bytes are each written as `prefix` and two hex digits.
fn escaped_bytes(text: &str, prefix: &str, decoded: &mut String) -> Option<usize> {
    let (mut bytes, width) = ([0; 4], prefix.len() + 2);
    for count in 1..=4 {
        bytes[count - 1] = number(text[(count - 1) * width..].strip_prefix(prefix)?, 2, 16)? as u8;
        if let Ok(character) = str::from_utf8(&bytes[..count]) {
            decoded.push_str(character);
            return Some(count * width);
        }
    }
    None
}

fn zeros(numeric_entity: &str) -> usize {
    let digits = numeric_entity[2..].strip_prefix(['x', 'X']).unwrap_or(&numeric_entity[2..]);
    digits.bytes().take_while(|&digit| digit == b'0').count()
}

fn entity(text: &str, decoded: &mut String) -> Option<usize> {
    // Feeds and scrapers escape an ampersand again at every step, so a chain of them counts as one.
    if text.starts_with("&amp;") {
        decoded.push('&');
        return Some(text.len() - text[1..].trim_start_matches("amp;").len());
    }
    // A number may be padded with any count of zeros.
    let limit =
        if text.starts_with("&#") { MAX_ENTITY_BYTES + zeros(text) } else { MAX_ENTITY_BYTES };
    let name = text.bytes().skip(1).take(limit);
    let name_length = name.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#').count();
    let closed = text.as_bytes().get(1 + name_length) == Some(&b';');
    // Without its semicolon a name is far more often a query parameter, as in `&copy=1`.
    if name_length < 2 || !closed && !text.starts_with("&#") {
        return None;
    }
    let written = &text[..1 + name_length + usize::from(closed)];
    decoded.push_str(&htmlize::unescape(written));
    (decoded.len() < written.len()).then_some(written.len())
}

/// A run of backslashes counts as one, which reads strings nested to any depth in one round.
fn backslash(text: &str, decoded: &mut String) -> Option<usize> {
    let run = backslashes(text);
    let (escape, body) = (&text[run - 1..], &text[run..]);
    let (character, length) = match body.as_bytes() {
        [b'n', ..] => ('\n', 1),
        [b't', ..] => ('\t', 1),
        [b'r', next, ..] if !next.is_ascii_lowercase() => ('\r', 1),
        [literal @ (b'"' | b'\'' | b'/' | b' ' | b'_' | b'*' | b'\n'), ..] => {
            (char::from(*literal), 1)
        }
        [b'x', ..] => match escaped_bytes(escape, "\\x", decoded) {
            Some(length) => return Some(run - 1 + length),
            // Python writes `é` as `\xe9`; among other escapes such a byte is binary data.
            None => match char::from_u32(number(&body[1..], 2, 16)?)? {
                _ if body[3..].starts_with('\\') => (char::REPLACEMENT_CHARACTER, 3),
                letter => (letter, 3),
            },
        },
        [b'u', b'{', rest @ ..] => {
            let digits =
                rest.iter().take(7).position(|&byte| byte == b'}').filter(|&digits| digits > 0)?;
            (char::from_u32(number(&body[2..], digits, 16)?)?, digits + 3)
        }
        [b'u', ..] => utf16_escape(body)?,
        [b'U', ..] => (char::from_u32(number(&body[1..], 8, 16)?)?, 9),
        [b'0', next, ..] if !next.is_ascii_digit() => ('\0', 1),
        [b'0' | b'1', ..] => (char::from_u32(number(body, 3, 8)?)?, 3),
        _ => return None,
    };
    decoded.push(character);
    Some(run + length)
}

/// `uXXXX`, with the escape after it when the two are a surrogate pair.
fn utf16_escape(body: &str) -> Option<(char, usize)> {
    let first = number(&body[1..], 4, 16)?;
    if let Some(character) = char::from_u32(first) {
        return Some((character, 5));
    }
    let run = backslashes(&body[5..]);
    let second = number(body[5 + run..].strip_prefix('u')?, 4, 16)?;
    Some((char::decode_utf16([first as u16, second as u16]).next()?.ok()?, 10 + run))
}
