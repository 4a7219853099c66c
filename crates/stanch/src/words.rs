//! Looking up whole words and phrases in a short text.

use crate::canonical::simplify;

/// A text's words between single spaces.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let simple = simplify(text);
        let words = simple.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.fold(" ".to_owned(), |all, word| all + word + " "))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    /// `phrases` are in lower case, with `|` between them.
    pub fn has_any(&self, phrases: &str) -> bool {
        let stands_alone = |(at, phrase): (usize, &str)| {
            self.0[..at].ends_with(' ') && self.0[at + phrase.len()..].starts_with(' ')
        };
        (phrases.split('|').filter(|phrase| self.0.contains(phrase)))
            .any(|phrase| self.0.match_indices(phrase).any(stands_alone))
    }

    /// How many of the words are among `listed`, which has `|` between its own.
    pub fn count(&self, listed: &str) -> usize {
        let listed: Vec<&str> = listed.split('|').collect();
        self.iter().filter(|word| listed.contains(word)).count()
    }
}

pub fn is_listed(listed: &str, word: &str) -> bool {
    listed.split('|').any(|other| other == word)
}
