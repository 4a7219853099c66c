//! Cutting a short text into sentences of classed tokens.

use super::words::Class;

const MATH_SIGNS: &str = "+*/^=%<>×÷−·√²³≤≥≠≡→⊕";
const ABBREVIATIONS: [&str; 7] = ["e", "g", "i", "mr", "mrs", "dr", "vs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A single letter or a made-up string, such as `QUROV` or `K2TQ`.
    Letters,
    Quotation,
    MathSign,
    /// A comma, colon, dash or bracket.
    Pause,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// In lower case, and without quotation marks.
    pub text: String,
    pub class: Class,
}

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub tokens: Vec<Token>,
    pub ends_in_question_mark: bool,
}

impl Token {
    pub fn is(&self, class: Class) -> bool {
        self.class.is(class)
    }

    /// Something to work on.
    pub fn is_operand(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Letters | Kind::Quotation)
    }

    /// Evidence that the sentence is about numbers or letters.
    pub fn is_anchor(&self) -> bool {
        self.kind == Kind::MathSign || self.is(Class::OPERATION | Class::TOPIC)
    }

    /// A word from outside the vocabulary of puzzles, such as "farmer", or "poem".
    pub fn is_story_word(&self) -> bool {
        let known = Class::GLUE | Class::REPLY | Class::LABEL | Class::OPERATION | Class::TOPIC;
        self.kind == Kind::Word && !self.is(known)
    }

    fn unclassed(kind: Kind, text: &str) -> Self {
        Self { kind, text: text.to_lowercase(), class: Class::default() }
    }

    fn from_word(word: &str) -> Self {
        let text = word.to_lowercase().replace('’', "'");
        let class = Class::of(&text);
        let is_known = class != Class::default();
        let is_made_up = word.chars().count() == 1
            || word.chars().skip(1).any(|letter| letter.is_uppercase() || letter.is_numeric());
        let kind = match word.chars().next() {
            Some(first) if first.is_numeric() || class.is(Class::NUMBER) => Kind::Number,
            _ if is_made_up && !is_known => Kind::Letters,
            _ => Kind::Word,
        };
        Self { kind, text, class }
    }
}

pub fn split(text: &str) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    let mut current = Sentence::default();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (token, length) = next_token(rest, first);
        let before = &text[..text.len() - rest.len()];
        let is_capitalised =
            first.is_uppercase() && rest[first.len_utf8()..].starts_with(char::is_lowercase);
        rest = &rest[length..];
        if token.is_none() && ends_sentence(first, before, rest, &current) {
            current.ends_in_question_mark = first == '?';
            sentences.push(std::mem::take(&mut current));
        }
        if token.as_ref().is_some_and(|token| is_capitalised && opens_sentence(token, &current)) {
            sentences.push(std::mem::take(&mut current));
        }
        current.tokens.extend(token);
    }
    sentences.push(current);
    sentences.retain(|sentence| sentence.tokens.iter().any(|token| token.kind != Kind::Pause));
    sentences
}

/// The token at the start of `text`, if any, and how many bytes to pass over.
fn next_token(text: &str, first: char) -> (Option<Token>, usize) {
    let single = |kind| Some(Token::unclassed(kind, &text[..first.len_utf8()]));
    if let Some((inside, length)) = quotation(text, first) {
        return (Some(Token::unclassed(Kind::Quotation, inside)), length);
    }
    let token = match first {
        _ if MATH_SIGNS.contains(first) => single(Kind::MathSign),
        _ if first.is_alphanumeric() => {
            let word = leading_word(text);
            return (Some(Token::from_word(word)), word.len());
        }
        '-' if text[1..].trim_start().starts_with(|next: char| next.is_numeric()) => {
            single(Kind::MathSign)
        }
        '-' if text[1..].starts_with(' ') => single(Kind::Pause),
        ',' | ';' | ':' | '—' | '–' | '(' | ')' | '[' | ']' => single(Kind::Pause),
        _ => None,
    };
    (token, first.len_utf8())
}

/// Letters and digits, with an apostrophe inside a word, or a point or colon inside a number.
fn leading_word(text: &str) -> &str {
    let is_part = |letter: char| letter.is_alphanumeric() && !MATH_SIGNS.contains(letter);
    let joins = |at: usize, mark: char| {
        let next = text[at + mark.len_utf8()..].chars().next().unwrap_or(' ');
        match mark {
            '\'' | '’' => next.is_lowercase(),
            '.' | ':' => next.is_numeric() && text.starts_with(char::is_numeric),
            _ => false,
        }
    };
    let end = text.char_indices().find(|&(at, letter)| !is_part(letter) && !joins(at, letter));
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

/// What is inside the quotation that opens `text`, and its length with the marks.
fn quotation(text: &str, first: char) -> Option<(&str, usize)> {
    let closing = match first {
        '"' | '\'' => first,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    let (inside, _) = text[first.len_utf8()..].split_once(closing)?;
    let marks = first.len_utf8() + closing.len_utf8();
    // A possessive such as "the twins' ages" is followed by a space.
    (!inside.starts_with(' ') || closing == '"').then_some((inside, inside.len() + marks))
}

/// Whether a capitalised word starts a new sentence although the last one had no stop.
fn opens_sentence(token: &Token, so_far: &Sentence) -> bool {
    let follows_on = |last: &Token| last.kind == Kind::Pause || last.text == "and";
    let opens =
        token.is(Class::OPERATION | Class::REPLY | Class::QUESTION | Class::LABEL | Class::GLUE);
    opens && token.text != "english" && so_far.tokens.last().is_some_and(|last| !follows_on(last))
}

fn ends_sentence(mark: char, before: &str, after: &str, so_far: &Sentence) -> bool {
    let last = so_far.tokens.last();
    match mark {
        '\n' | '?' => true,
        // Otherwise a factorial.
        '!' => !before.ends_with(|last: char| last.is_numeric() || last == ')'),
        '.' => {
            let is_ellipsis = before.ends_with('.') || after.starts_with('.');
            let is_abbreviation = last.is_some_and(|token| ABBREVIATIONS.contains(&&*token.text))
                && before.ends_with(char::is_lowercase);
            !is_ellipsis && !is_abbreviation
        }
        _ => false,
    }
}
