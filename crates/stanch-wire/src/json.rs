//! A JSON tree that remembers where each value lies, and keeps repeated keys.
//!
//! `serde_json` validates the text and decodes strings. Its own tree will not do: it forgets
//! positions, drops all but the last of a repeated key, and refuses the lone surrogates that
//! JavaScript clients send when they cut a string.

use std::{borrow::Cow, cell::Cell, fmt, iter, ops::Range};

use serde::de;

use crate::Unreadable;

/// The deepest nesting that a document may have.
pub const MAX_DEPTH: usize = 128;

/// A parsed JSON text.
pub struct Document<'a> {
    text: &'a str,
    /// Values and keys, in the order in which they start.
    tokens: Vec<Token>,
    repeated_key: Cell<Option<&'static str>>,
}

#[derive(Clone, Copy)]
struct Token {
    start: u32,
    end: u32,
    /// The index of the first token that is not inside this one.
    next: u32,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Unreadable> {
        if u32::try_from(text.len()).is_err() {
            return Err(Unreadable::BodyTooLarge(u32::MAX as usize));
        }
        serde_json::from_str::<de::IgnoredAny>(text)
            .map_err(|error| Unreadable::MalformedJson(error.to_string()))?;
        Ok(Self { text, tokens: tokenize(text.as_bytes())?, repeated_key: Cell::new(None) })
    }

    pub fn root(&self) -> Value<'_> {
        Value { document: self, index: 0 }
    }
}

/// Finds the tokens of a text that is known to be valid JSON.
fn tokenize(json: &[u8]) -> Result<Vec<Token>, Unreadable> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut open = Vec::new();
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let start = at;
        at += 1;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' => continue,
            b'}' | b']' => {
                if let Some(index) = open.pop() {
                    tokens[index] =
                        Token { end: at as u32, next: tokens.len() as u32, ..tokens[index] };
                }
                continue;
            }
            b'{' | b'[' if open.len() == MAX_DEPTH => return Err(Unreadable::TooDeep),
            b'{' | b'[' => open.push(tokens.len()),
            b'"' => {
                while let Some(found) = memchr::memchr2(b'"', b'\\', &json[at..]) {
                    at += found + 1;
                    if json[at - 1] == b'"' {
                        break;
                    }
                    at += 1;
                }
            }
            _ => at += json[at..].iter().take_while(|byte| !b",]} \t\r\n".contains(byte)).count(),
        }
        tokens.push(Token { start: start as u32, end: at as u32, next: tokens.len() as u32 + 1 });
    }
    Ok(tokens)
}

/// One value or key of a [`Document`].
#[derive(Clone, Copy)]
pub struct Value<'a> {
    document: &'a Document<'a>,
    index: u32,
}

impl<'a> Value<'a> {
    fn token(self) -> Token {
        self.document.tokens[self.index as usize]
    }

    /// Where the value lies in the document, in bytes.
    pub fn span(self) -> Range<usize> {
        self.token().start as usize..self.token().end as usize
    }

    /// The value as it was written.
    pub fn raw(self) -> &'a str {
        &self.document.text[self.span()]
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with('[')
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    /// A string's text. A lone surrogate becomes U+FFFD.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inside = self.raw().strip_circumfix('"', '"')?;
        if !inside.contains('\\') {
            return Some(inside.into());
        }
        let mut parser = serde_json::Deserializer::from_str(self.raw());
        stanch::report::lossy_string(&mut parser).ok().map(Cow::Owned)
    }

    /// A string's text, or the JSON of any other value.
    pub fn to_text(self) -> Cow<'a, str> {
        self.as_str().unwrap_or(self.raw().into())
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |index| (index < self.token().next).then_some(Self { index, ..self });
        iter::successors(inside(self.index + 1), move |child| inside(child.token().next))
    }

    /// An array's elements. Any other value has none.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.is_array().then(|| self.children()).into_iter().flatten()
    }

    /// An array's elements, or else the value itself: several APIs accept one in place of a list.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> {
        self.elements().chain((!self.is_array()).then_some(self))
    }

    /// An object's keys and values, repeats included. Any other value has none.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.is_object().then(|| self.children()).into_iter().flatten();
        iter::from_fn(move || children.next().zip(children.next()))
    }

    /// Whether some server could take this key for `name`. Go ignores letter case, and Gemini
    /// takes `inline_data` for `inlineData`.
    pub fn names(self, name: &str) -> bool {
        let Some(key) = self.as_str() else { return false };
        if key == name {
            return true;
        }
        let name = name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase());
        let fold = |letter: char| match letter {
            '\u{17f}' => b's',
            '\u{212a}' => b'k',
            _ => u8::try_from(letter).unwrap_or(u8::MAX).to_ascii_lowercase(),
        };
        key.chars().filter(|&letter| letter != '_').map(fold).eq(name)
    }

    /// The value of every key that [`names`](Self::names) `name`.
    pub fn get_all(self, name: &str) -> impl Iterator<Item = Self> {
        self.members().filter(move |(key, _)| key.names(name)).map(|(_, value)| value)
    }

    /// The value of a key, unless it is null. Servers disagree on which of a repeated key counts,
    /// so a repeat makes [`unambiguous`](Self::unambiguous) fail.
    pub fn get(self, name: &'static str) -> Option<Self> {
        let mut values = self.get_all(name);
        let first = values.next();
        if values.next().is_some() {
            self.document.repeated_key.set(Some(name));
        }
        first.filter(|value| value.raw() != "null")
    }

    /// The text of a key's value; empty if there is none.
    pub fn text(self, name: &'static str) -> Cow<'a, str> {
        self.get(name).map(Self::to_text).unwrap_or_default()
    }

    /// The values in the list under a key.
    pub fn list(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.get(name).into_iter().flat_map(Self::one_or_many)
    }

    /// Fails if any key that was looked up in this value's document was repeated.
    pub fn unambiguous(self) -> Result<(), Unreadable> {
        self.document.repeated_key.get().map_or(Ok(()), |key| Err(Unreadable::DuplicateKey(key)))
    }

    pub(crate) fn document_text(self) -> &'a str {
        self.document.text
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.document, other.document) && self.index == other.index
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({:?})", self.span())
    }
}

/// `text` as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
