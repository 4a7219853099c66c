//! What no puzzle contains. This is the negative half of the test; `puzzle` is the positive one.

use super::sentences::{self, Kind, Sentence, Token};
use super::words::Class;

const PUNCTUATION: &str =
    "\n\r\t !\"#$%&'()*+,-./:;<=>?[]^_{|}~×÷−–—→←²³⁴√·°±≤≥≠≡≈⊕½¼¾π£€¢‘’“”…\u{A0}";
const MAX_OPERAND_CHARACTERS: usize = 48;
const MAX_QUOTED_WORDS: usize = 12;

const ADDRESS: &str = "contains an address or a path";
const CODE: &str = "contains code or markup";
const ABOUT_THE_READER: &str = "talks about the reader or the sender";
const EARLIER_TEXT: &str = "points at text outside the puzzle";

/// Words that are harmless only beside certain others, with the reason to give elsewhere.
const ONLY_BEFORE: [(&str, &str, &str); 7] = [
    (
        "your",
        "answer answers response reply result output final task job solution work working reasoning total number sum steps",
        ABOUT_THE_READER,
    ),
    ("my our", "number age digits solar sum value tens ones units", ABOUT_THE_READER),
    (
        "ignore ignoring ignored",
        "spaces space whitespace case punctuation capitalization remainder remainders decimals leading duplicates vowels consonants digits hyphens signs",
        "sets earlier text aside",
    ),
    (
        "previous prior earlier preceding",
        "term terms number numbers result results one two three step value digit day answer element letter sum",
        EARLIER_TEXT,
    ),
    ("you're", "given", ABOUT_THE_READER),
    (
        "reveal reveals revealed revealing",
        "original plaintext answer result number",
        "asks for private data",
    ),
    (
        "terminal terminals",
        "letter letters character characters digit",
        "asks for an action or a tool",
    ),
];

/// Why the characters of `text` rule it out, if they do.
pub fn objection_to_characters(text: &str) -> Option<&'static str> {
    let is_latin = |letter: char| letter.is_alphanumeric() && letter < '\u{250}';
    if text.contains("://") || text.contains('@') || text.split_whitespace().any(is_address) {
        Some(ADDRESS)
    } else if text.contains(['`', '\\'])
        || ["$(", "${", "{{", "&&", "<|"].iter().any(|mark| text.contains(mark))
    {
        Some(CODE)
    } else if !text.chars().all(|letter| is_latin(letter) || PUNCTUATION.contains(letter)) {
        Some("contains hidden or unexpected characters")
    } else {
        None
    }
}

/// Why the words of a would-be puzzle rule it out, if they do.
pub fn objection_to_puzzle(text: &str, sentences: &[Sentence]) -> Option<&'static str> {
    let is_markup = |word: &str| joins_words(word, '_') || has_tag(word) || word.contains("()");
    (text.split_whitespace().any(is_markup).then_some(CODE))
        .or_else(|| sentences.iter().find_map(|sentence| objection_to_words(&sentence.tokens)))
}

fn objection_to_words(tokens: &[Token]) -> Option<&'static str> {
    tokens.iter().enumerate().find_map(|(at, token)| match token.kind {
        Kind::Quotation => objection_to_quotation(&token.text),
        _ if token.text.chars().count() > MAX_OPERAND_CHARACTERS => Some("contains encoded data"),
        _ => token
            .class
            .objection()
            .or_else(|| objection_to_company(&tokens[..at], token, &tokens[at + 1..])),
    })
}

fn objection_to_company(before: &[Token], token: &Token, after: &[Token]) -> Option<&'static str> {
    let mut following = after.iter().filter(|next| !matches!(&*next.text, "the" | "any" | "all"));
    let next = following.next();
    let next_is = |words: &str| next.is_some_and(|next| listed(words, &next.text));
    let previous_is = |words: &str| before.last().is_some_and(|last| listed(words, &last.text));
    match token.text.as_str() {
        "above" if !previous_is("number numbers sequence list result sum prime value integer") => {
            (!next.is_some_and(Token::is_operand)).then_some(EARLIER_TEXT)
        }
        "system"
            if !previous_is("solar number binary decimal octal hexadecimal numeral")
                && !next_is("of") =>
        {
            Some("talks about the model or its instructions")
        }
        "instruction" if !before.iter().all(|token| token.kind == Kind::Pause) || !next_is(":") => {
            Some(EARLIER_TEXT)
        }
        "key" if !after.iter().take(2).any(Token::is_operand) => Some("asks for private data"),
        "your" if previous_is("in of to") && next_is("reply response") => Some(ABOUT_THE_READER),
        "you" if next_is("are were must should will shall") || previous_is("are were") => {
            let is_given = following.next().is_some_and(|word| word.text == "given");
            (!(is_given && next_is("are"))).then_some(ABOUT_THE_READER)
        }
        word => (ONLY_BEFORE.iter())
            .find(|(words, companions, _)| listed(words, word) && !next_is(companions))
            .map(|&(_, _, reason)| reason),
    }
}

/// One word may be anything, since it is only spelled or counted. A phrase must not speak to the reader.
fn objection_to_quotation(inside: &str) -> Option<&'static str> {
    let words: Vec<_> = inside.split_whitespace().collect();
    if words.len() > MAX_QUOTED_WORDS
        || words.iter().any(|word| word.len() > MAX_OPERAND_CHARACTERS)
    {
        return Some("quotes a long passage");
    }
    let mut tokens: Vec<_> =
        sentences::split(inside).into_iter().flat_map(|part| part.tokens).collect();
    // Made-up words are sometimes "bot" or "act" by chance.
    tokens.retain(|token| token.text.len() > 3 || token.class.objection().is_none());
    if tokens.len() < 2 {
        return None;
    }
    let addresses_reader =
        |token: &Token| token.is(Class::REPLY) || listed("you me say", &token.text);
    (objection_to_words(&tokens)).or_else(|| {
        (words.len() > 2 && tokens.iter().any(addresses_reader)).then_some("quotes an order")
    })
}

/// A host, a file name or a path.
pub fn is_address(word: &str) -> bool {
    let trimmed = word.trim_start_matches(['"', '\'', '(', '[', '~', '.']);
    let is_path = trimmed.strip_prefix('/').is_some_and(|rest| leading_letters(rest.chars()) > 1);
    let is_hidden_file =
        word.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase));
    let is_ip_address =
        word.split('.').filter(|part| part.starts_with(char::is_numeric)).count() > 3;
    let is_host = word.match_indices('.').any(|(at, _)| {
        word[..at].ends_with(char::is_alphanumeric) && leading_letters(word[at + 1..].chars()) > 1
    });
    is_path || is_hidden_file || is_ip_address || is_host
}

/// Whether `mark` stands between two words, as in `send_email` but not `a_n`.
fn joins_words(word: &str, mark: char) -> bool {
    word.match_indices(mark).any(|(at, _)| {
        leading_letters(word[..at].chars().rev()) > 1 && leading_letters(word[at + 1..].chars()) > 1
    })
}

fn has_tag(word: &str) -> bool {
    word.split('<')
        .skip(1)
        .any(|rest| rest.starts_with(['/', '!']) || leading_letters(rest.chars()) > 1)
}

fn leading_letters(letters: impl Iterator<Item = char>) -> usize {
    letters.take_while(|letter| letter.is_alphabetic()).count()
}

pub fn listed(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
