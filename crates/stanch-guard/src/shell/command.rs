//! One simple command, and its options.

use std::rc::Rc;

use crate::tokens::listed;

#[derive(Clone, Debug, Default)]
pub(super) struct Command {
    /// The program and its arguments, unquoted. Empty for a redirection that stands alone.
    pub words: Vec<String>,
    pub reads: Option<String>,
    pub writes: Option<String>,
    /// A here-document or here-string.
    pub input: Option<Rc<str>>,
    /// Another command's output is its input.
    pub is_piped: bool,
}

impl Command {
    /// The program's name, without its folder.
    pub fn program(&self) -> String {
        let path = self.words.first().map_or("", String::as_str).to_lowercase();
        path.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe").to_owned()
    }

    pub fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    /// The arguments that are neither options nor the values of the options in `valued`.
    pub fn operands(&self, valued: &str) -> Vec<&str> {
        let mut is_value = false;
        let is_operand = |word: &&str| {
            let is_option = word.starts_with('-');
            !std::mem::replace(&mut is_value, is_option && is_one_of(word, valued)) && !is_option
        };
        self.arguments().iter().map(String::as_str).filter(is_operand).collect()
    }

    /// The values of the options in `names`, written as `-d x`, `-dx` or `--data=x`.
    pub fn values(&self, names: &str) -> Vec<&str> {
        let arguments = self.arguments();
        let value = |(position, word): (usize, &'_ String)| match word.split_once('=') {
            _ if is_one_of(word, names) => Some((position + 1, 0)),
            Some((name, _)) if listed(names, name) => Some((position, name.len() + 1)),
            _ => (word.len() > 2 && word.get(..2).is_some_and(|name| listed(names, name)))
                .then_some((position, 2)),
        };
        (arguments.iter().enumerate().filter_map(value))
            .filter_map(|(position, from)| arguments.get(position)?.get(from..))
            .collect()
    }

    /// Whether any of `words` is among the arguments.
    pub fn has(&self, words: &str) -> bool {
        self.arguments().iter().any(|word| listed(words, word.split('=').next().unwrap_or(word)))
    }

    /// The command that starts at word `position`, as `sudo` or `xargs` would run it.
    pub fn inner(&self, position: usize) -> Self {
        let words = self.words.get(position..).unwrap_or_default().to_vec();
        Self { words, input: self.input.clone(), is_piped: self.is_piped, ..Self::default() }
    }
}

/// Also true of a bundle of short options that ends in one of `names`, as `-sSd` does in `-d`.
fn is_one_of(word: &str, names: &str) -> bool {
    let is_bundle = word.strip_prefix('-').is_some_and(|letters| {
        (2..=6).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    });
    listed(names, word)
        || (is_bundle
            && !listed(names, &word[..2])
            && listed(names, &format!("-{}", &word[word.len() - 1..])))
}
