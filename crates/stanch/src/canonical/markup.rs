//! HTML: tags that break up a sentence, and places that a browser does not show.
//!
//! Comments and attributes need no view of their own, since the main view keeps all markup as text.

use std::ops::Range;

use super::offsets::Rewriter;
use super::run::{Disguise, Found, Regions};
use crate::spans::widen;

#[rustfmt::skip]
const INLINE_ELEMENTS: [&str; 30] = [
    "a", "b", "i", "u", "s", "q", "em", "strong", "span", "font", "code", "mark", "small", "big",
    "sub", "sup", "ins", "del", "wbr", "abbr", "bdi", "bdo", "cite", "dfn", "kbd", "samp", "var",
    "tt", "nobr", "strike",
];
const MAX_TAG_BYTES: usize = 2000;
/// How much of the sentence on each side of a tag is read again.
const MARGIN: usize = 100;
/// How far before a passage the markup that hides it is looked for.
const LOOK_BACK: usize = 1024;

/// Whether `bytes` starts with a tag that a sentence runs through.
fn starts_inline_tag(bytes: &[u8]) -> bool {
    let Some(tag) = bytes.strip_prefix(b"</").or(bytes.strip_prefix(b"<")) else { return false };
    let length = tag.iter().take(8).take_while(|byte| byte.is_ascii_alphabetic()).count();
    matches!(tag.get(length), Some(b'>' | b' ' | b'/'))
        && INLINE_ELEMENTS.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(&tag[..length]))
}

/// The inline tags and short comments in `text`.
fn interruptions(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut done) = (text.as_bytes(), 0);
    memchr::memchr_iter(b'<', bytes).filter_map(move |start| {
        let rest = &bytes[start..bytes.len().min(start + MAX_TAG_BYTES)];
        if start < done || !starts_inline_tag(rest) && !rest.starts_with(b"<!--") {
            return None;
        }
        done = start + memchr::memchr(b'>', rest)? + 1;
        Some(start..done)
    })
}

pub fn find(text: &str, found: Found) {
    let mut regions = Regions::default();
    for tag in interruptions(text) {
        let before = text[..tag.start].trim_suffix(' ');
        let after = text[tag.end..].trim_prefix(' ');
        if before.ends_with(char::is_alphabetic)
            && after.starts_with(|c: char| c.is_alphabetic() || c == '<')
        {
            regions.add(text, &tag, MARGIN);
        }
    }
    regions.rewrite(text, Disguise::Markup, drop_interruptions, found);
}

fn drop_interruptions(text: &str, rewriter: &mut Rewriter) {
    interruptions(text).for_each(|tag| rewriter.replace(tag, ""));
}

/// Whether the text at `at` is in a comment, an attribute or an element that is styled out of sight.
pub fn is_hidden(text: &str, at: usize) -> bool {
    const STYLES: [&str; 9] = [
        "display:none",
        "visibility:hidden",
        "font-size:0",
        "font-size:1px",
        "opacity:0",
        "color:white",
        "color:#fff",
        "left:-",
        "hidden",
    ];
    let at = text.floor_char_boundary(at);
    let before = &text[widen(text, &(at..at), LOOK_BACK).start..at];
    if before.rfind("<!--") > before.rfind("-->") {
        return true;
    }
    let since_last_closed = before.rfind("</").map_or(before, |closed| &before[closed + 2..]);
    since_last_closed.split('<').skip(1).any(|tag| match tag.split_once('>') {
        Some((attributes, _)) => {
            let attributes = attributes.to_ascii_lowercase().replace(": ", ":");
            // Not `overflow:hidden`, `background-color:#fff` or `opacity:0.8`.
            let stands_alone = |(at, style): (usize, &str)| {
                !attributes[..at].ends_with(['-', ':'])
                    && !attributes[at + style.len()..].starts_with('.')
            };
            STYLES.iter().any(|style| attributes.match_indices(style).any(stands_alone))
        }
        None => tag.starts_with(char::is_alphabetic) && tag.contains('='),
    })
}
