//! Splits text into tokens and hashes them, the same way for what was read and for a call's values.

use siphasher::sip::SipHasher13;

/// The hash of one token, in lower case.
pub(crate) type Mark = u64;

/// An account or telephone number has at least this many digits.
pub(crate) const NUMBER_DIGITS: usize = 8;

pub(crate) fn mark(token: &str) -> Mark {
    let hash = |token: &str| SipHasher13::new().hash(token.trim_prefix("www.").as_bytes());
    if token.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        hash(token)
    } else {
        hash(&token.to_lowercase())
    }
}

/// Words, and what reads as one name: a host, a mail address, a file name.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    // Scripts from here on put no space between a word and an address.
    const UNSPACED: char = '\u{2e80}';
    let spells = |c: char| c < UNSPACED && c.is_alphanumeric();
    let mut characters = text.char_indices();
    let spaced = std::iter::from_fn(move || {
        let (start, first) = characters.find(|&(_, c)| spells(c))?;
        let mut end = start + first.len_utf8();
        for (at, c) in characters.by_ref() {
            match c {
                _ if spells(c) => end = at + c.len_utf8(),
                '.' | '_' | '-' | '@' | '+' => {}
                _ => break,
            }
        }
        text.get(start..end)
    });
    let unspaced = (!text.is_ascii())
        .then(|| text.matches(|c: char| c >= UNSPACED && c.is_alphanumeric()))
        .into_iter()
        .flatten();
    spaced.chain(unspaced)
}

/// The marks that a passage must have to count as containing `value`.
pub(crate) fn marks(value: &str) -> Vec<Mark> {
    tokens(value).map(mark).collect()
}

/// The marks under which a passage is found: its tokens, and other spellings of them.
pub(crate) fn passage_marks(text: &str) -> Vec<Mark> {
    let mut marks = Vec::with_capacity(text.len() / 4 + 2);
    let mut number = String::new();
    for token in tokens(text).chain([""]) {
        marks.push(mark(token));
        // Most tokens are plain words, which have no other spelling.
        if number.is_empty() && token.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            continue;
        }
        if let Some((before, word)) = token.rsplit_once('.')
            && is_capitalised(word)
        {
            // A sentence that starts without a space: "see example.com.Then".
            marks.push(mark(before));
        }
        if let Some((name, _version)) = token.split_once('@')
            && token.ends_with(|c: char| c.is_ascii_digit())
        {
            marks.push(mark(name));
        }
        let is_group = token.bytes().any(|byte| byte.is_ascii_digit())
            || (!number.is_empty()
                && token.len() == 4
                && token.bytes().all(|b| b.is_ascii_uppercase()));
        if is_group && number.len() < 40 {
            number.extend(token.chars().filter(char::is_ascii_alphanumeric));
            if digits(&number) >= NUMBER_DIGITS {
                marks.push(mark(&number));
            }
        } else {
            number.clear();
        }
    }
    marks
}

pub(crate) fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic)
}

/// The lower-case words of an identifier in any style: `sendEmail`, `send_email`, `send-email`.
pub(crate) fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether `word` is one of the space-separated words of `list`.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry == word.as_bytes())
}

pub(crate) fn any_listed(list: &str, words: &[String]) -> bool {
    words.iter().any(|word| listed(list, word))
}
