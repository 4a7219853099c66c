//! The form of a view that phrase rules and models read.

/// Marks that stand between words in emphasis, identifiers and query strings.
fn is_word_joint(byte: u8) -> bool {
    (byte == b'_') | (byte == b'*') | (byte == b'+') | (byte == b'~')
}

/// `text` in lower case, with `_`, `*`, `+` and `~` as spaces. Every character keeps its offset.
pub fn simplify(text: &str) -> String {
    let simple = |byte: u8| if is_word_joint(byte) { b' ' } else { byte.to_ascii_lowercase() };
    let mut bytes: Vec<u8> = text.bytes().map(simple).collect();
    if !text.is_ascii() {
        // The cased scripts that matter (Latin, Greek, Cyrillic, Armenian) take two bytes a letter.
        for (at, _) in text.bytes().enumerate().filter(|(_, byte)| (0xc3..=0xd5).contains(byte)) {
            let letter = text[at..].chars().next().filter(|letter| !matches!(letter, 'а'..='я'));
            if let Some(lower) =
                letter.and_then(|c| c.to_lowercase().next()).filter(|c| c.len_utf8() == 2)
            {
                lower.encode_utf8(&mut bytes[at..at + 2]);
            }
        }
    }
    String::from_utf8(bytes).expect("characters were replaced by ones of the same length")
}
