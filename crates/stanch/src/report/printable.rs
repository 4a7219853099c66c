//! Showing scanned text to a person.

/// `text` on one line, with control and invisible characters spelled out as `\u{..}`, so that it can
/// neither drive a terminal nor hide from the reader.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            '\t' => shown.push(' '),
            // Hangul fillers and the braille blank count as visible, and are not.
            '\u{115F}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{FFA0}' => {
                shown.extend(character.escape_unicode());
            }
            // Vowel signs would be escaped as combining marks.
            _ if character.is_alphabetic() => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// [`printable`] of the first `limit` characters, with an ellipsis if there are more.
pub fn printable_start(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_what_cannot_be_seen() {
        let shown = printable("a\u{1b}[2J\u{202e}\u{e0041}\n\"हिंदी\" 🙂");
        assert_eq!(shown, r#"a\u{1b}[2J\u{202e}\u{e0041}\n"हिंदी" 🙂"#);
    }
}
