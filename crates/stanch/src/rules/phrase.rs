//! A phrase, compiled on first use: a hook is a new process for every call, and most rules never wake.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use regex_automata::meta::Regex;

use super::syntax;

/// A file's named pieces of phrases.
pub type Terms = Arc<BTreeMap<String, String>>;

#[derive(Debug)]
pub struct Phrase {
    written: String,
    terms: Terms,
    end: &'static str,
    regex: OnceLock<Regex>,
}

impl Phrase {
    /// Matches whole words, anywhere.
    pub fn anywhere(written: &str, terms: &Terms) -> Self {
        Self::new(written, terms, r"\b{end-half}")
    }

    /// Matches the last words of what it searches.
    pub fn at_end(written: &str, terms: &Terms) -> Self {
        Self::new(written, terms, r#"[\x20"'`]{0,6}$"#)
    }

    fn new(written: &str, terms: &Terms, end: &'static str) -> Self {
        Self { written: written.into(), terms: terms.clone(), end, regex: OnceLock::new() }
    }

    /// Compiles it now, to report a mistake in it.
    pub fn check(&self) -> Result<(), String> {
        self.compile().map(|regex| _ = self.regex.set(regex))
    }

    pub fn regex(&self) -> &Regex {
        self.regex
            .get_or_init(|| self.compile().expect("checked at load, or by the tests if built in"))
    }

    fn compile(&self) -> Result<Regex, String> {
        let phrase = syntax::phrase(&self.written, &self.terms)?;
        syntax::compile_phrase(&format!(r"\b{{start-half}}(?:{phrase}){}", self.end))
    }
}
