//! From what a rule's author writes to a compiled regular expression.

use std::collections::BTreeMap;

use regex_automata::{meta::Regex, util::syntax};

use crate::canonical::{canonicalize, simplify};

/// What a space in a phrase stands for. The high bytes are those of symbols and emoji, and a line may
/// open as a quotation or a comment does.
const GAP: &str = r#"(?:(?:[\s"'`\x80-\xbf\xe2\xf0-]|\n[\x20\t>#/]+)+)"#;
/// `{word}` in a phrase.
const WORD: &str = r"(?:[a-z0-9'\x80-\xff]+)";
const MAX_PHRASE_BYTES: usize = 1 << 20;

/// Whether `byte` may be part of a gap between words, and of no word.
pub fn is_gap(byte: u8) -> bool {
    (byte <= b' ') | matches!(byte, b'"' | b'\'' | b'`' | b'-')
}

/// The form in which phrases and keywords meet a text.
pub fn simplified(text: &str) -> String {
    simplify(&canonicalize(text, 0).text)
}

/// A phrase as a regular expression over bytes: terms filled in, and spaces widened to any gap.
pub fn phrase(written: &str, terms: &BTreeMap<String, String>) -> Result<String, String> {
    let mut expanded = written.to_owned();
    if written.contains('{') {
        for (name, term) in terms {
            let (name, term) = (format!("{{{name}}}"), format!("(?:{term})"));
            // Terms that use one another multiply.
            if expanded.len() + expanded.matches(&name).count() * term.len() > MAX_PHRASE_BYTES {
                return Err(format!(
                    "with its terms it is longer than {} MiB",
                    MAX_PHRASE_BYTES >> 20
                ));
            }
            expanded = expanded.replace(&name, &term);
        }
    }
    // A long phrase may be broken over lines.
    let joined: String = expanded.lines().map(str::trim_start).collect();
    Ok(with_folded_letters(&joined, simplified).replace(' ', GAP).replace("{word}", WORD))
}

pub fn compile_phrase(expression: &str) -> Result<Regex, String> {
    let bytes = syntax::Config::new().unicode(false).utf8(false);
    // The keywords have already done a prefilter's work, and building one takes longer than the search.
    let lean = Regex::config()
        .utf8_empty(false)
        .auto_prefilter(false)
        .onepass(false)
        .dfa(false)
        .backtrack(false);
    Regex::builder().syntax(bytes).configure(lean).build(expression).map_err(describe)
}

pub fn compile_pattern(expression: &str) -> Result<Regex, String> {
    Regex::new(expression).map_err(describe)
}

fn describe(error: regex_automata::meta::BuildError) -> String {
    match error.syntax_error() {
        Some(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Some(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        _ => "it is too large to compile".to_owned(),
    }
}

/// `pattern` with its accented letters in the form that they have in a view.
pub fn for_views(pattern: &str) -> String {
    with_folded_letters(pattern, |letter| canonicalize(letter, 0).text.into_owned())
}

/// Classes are left alone, since folding the ends of a range would change what lies between them.
fn with_folded_letters(pattern: &str, fold: fn(&str) -> String) -> String {
    if pattern.is_ascii() {
        return pattern.to_owned();
    }
    let (mut folded, mut in_class, mut escaped) = (String::new(), false, false);
    for c in pattern.chars() {
        if c.is_ascii() || in_class || !c.is_alphabetic() {
            folded.push(c);
        } else {
            folded.push_str(&regex_syntax::escape(&fold(c.encode_utf8(&mut [0; 4]))));
        }
        in_class = if escaped { in_class } else { c == '[' || in_class && c != ']' };
        escaped = c == '\\' && !escaped;
    }
    folded
}

/// Rewrites what RE2 reads as literal text and the regex crate does not: `\Q...\E`, `\<`, `\>` and lone braces.
pub fn from_re2(pattern: &str) -> String {
    let (mut translated, mut rest) = (String::new(), pattern);
    while let Some(c) = rest.chars().next() {
        let through = |end: char| rest.find(end).map_or(rest.len(), |at| at + 1);
        let length = match rest.as_bytes() {
            [b'\\', b'Q', ..] => {
                let (quoted, after) = rest[2..].split_once(r"\E").unwrap_or((&rest[2..], ""));
                translated.push_str(&regex_syntax::escape(quoted));
                rest = after;
                continue;
            }
            [b'\\', b'<' | b'>', ..] => {
                rest = &rest[1..];
                1
            }
            [b'\\', b'p' | b'P' | b'x', b'{', ..] => through('}'),
            [b'\\', ..] => rest.ceil_char_boundary(2),
            [b'{', next @ ..] if !next.first().is_some_and(u8::is_ascii_digit) => {
                translated.push('\\');
                1
            }
            _ => c.len_utf8(),
        };
        translated.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    translated
}
