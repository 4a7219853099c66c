//! One rule, and how it searches a stretch of text.

use std::{collections::BTreeMap, ops::Range, sync::Arc, sync::OnceLock};

use regex_automata::{Input, meta::Regex};

use super::{file::Entry, syntax};
use crate::canonical::{View, widen};
use crate::{Error, RuleFile};

/// How far before a match `unless_after` looks.
const LOOK_BACK: usize = 60;

/// A signature of an attack.
#[derive(Debug)]
pub struct Rule {
    pub id: String,
    pub category: String,
    /// From 0 to 1.
    pub severity: f64,
    pub description: String,
    pub built_in: bool,
    /// It applies only where nobody should be giving orders: not to a turn of the conversation.
    pub outside_chat: bool,
    pub(super) keywords: Vec<String>,
    matcher: Matcher,
    unless_after: Option<Phrase>,
}

#[derive(Debug)]
enum Matcher {
    Phrase(Phrase),
    Pattern { in_views: OnceLock<Regex>, in_original: OnceLock<Regex>, written: String },
}

/// Compiled on first use, because a hook is a new process for every call and most rules never wake.
#[derive(Debug)]
struct Phrase {
    written: String,
    terms: Arc<BTreeMap<String, String>>,
    end: &'static str,
    regex: OnceLock<Regex>,
}

impl Phrase {
    fn compile(&self) -> Result<Regex, String> {
        let phrase = syntax::phrase(&self.written, &self.terms);
        syntax::compile_phrase(&format!(r"\b{{start-half}}(?:{phrase}){}", self.end))
    }

    fn regex(&self) -> &Regex {
        self.regex
            .get_or_init(|| self.compile().expect("checked at load, or by the tests if built in"))
    }
}

impl Rule {
    pub(super) fn new(
        file: &RuleFile,
        entry: &Entry,
        terms: &Arc<BTreeMap<String, String>>,
        built_in: bool,
    ) -> Result<Self, Error> {
        let id = &entry.id.value;
        let phrase = |written: &str, end| Phrase {
            written: written.into(),
            terms: terms.clone(),
            end,
            regex: OnceLock::new(),
        };
        let (matcher, written) = match (&entry.pattern, &entry.phrase) {
            (Some(pattern), None) => {
                let (in_views, in_original) = Default::default();
                (
                    Matcher::Pattern {
                        in_views,
                        in_original,
                        written: syntax::from_re2(&pattern.value),
                    },
                    pattern,
                )
            }
            (None, Some(written)) => {
                (Matcher::Phrase(phrase(&written.value, r"\b{end-half}")), written)
            }
            _ => {
                return Err(file
                    .error_at(&entry.id, format!("rule {id} needs either `pattern` or `phrase`")));
            }
        };
        if id.trim().is_empty() {
            return Err(file.error_at(&entry.id, "a rule's id cannot be empty"));
        }
        if entry.severity.value.is_nan() || entry.severity.value < 0.0 {
            return Err(file.error_at(&entry.severity, "severity runs from 0 to 1"));
        }
        let keywords: Vec<String> =
            entry.keywords.iter().map(|keyword| syntax::simplified(&keyword.value)).collect();
        if let Some(empty) = keywords.iter().position(String::is_empty) {
            return Err(file.error_at(&entry.keywords[empty], "a keyword cannot be empty"));
        }
        let rule = Self {
            id: id.clone(),
            category: entry.category.clone(),
            severity: entry.severity.value.min(1.0),
            description: entry
                .description
                .clone()
                .unwrap_or_else(|| format!("Matches the custom rule {id}")),
            built_in,
            outside_chat: entry.outside_chat,
            keywords,
            matcher,
            unless_after: entry
                .unless_after
                .as_ref()
                .map(|written| phrase(&written.value, r#"[\s"'`]*$"#)),
        };
        if !built_in {
            let broken = |at, why| file.error_at(at, format!("rule {id} does not compile: {why}"));
            rule.compile_matcher().map_err(|why| broken(written, why))?;
            if let Some((phrase, written)) =
                rule.unless_after.as_ref().zip(entry.unless_after.as_ref())
            {
                phrase.compile().map_err(|why| broken(written, why))?;
            }
        }
        Ok(rule)
    }

    fn compile_matcher(&self) -> Result<(), String> {
        let compiled = |cell: &OnceLock<Regex>, regex| _ = cell.set(regex);
        match &self.matcher {
            Matcher::Phrase(phrase) => compiled(&phrase.regex, phrase.compile()?),
            Matcher::Pattern { in_views, in_original, written } => {
                compiled(in_original, syntax::compile_pattern(written)?);
                compiled(in_views, syntax::compile_pattern(&syntax::for_views(written))?);
            }
        }
        Ok(())
    }

    /// The matches inside `span` of `view`.
    pub(super) fn find_in_view<'a>(
        &'a self,
        view: &'a View,
        span: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let (regex, haystack) = match &self.matcher {
            Matcher::Phrase(phrase) => (phrase.regex(), view.words),
            Matcher::Pattern { in_views, written, .. } => (
                in_views.get_or_init(|| {
                    syntax::compile_pattern(written).expect("the tests compile it")
                }),
                view.text,
            ),
        };
        matches(regex, haystack, span).filter(|found| !self.is_excused(view.words, found.start))
    }

    /// The matches in the text as it arrived. A custom pattern may be after the very escapes that a view undoes.
    pub(super) fn find_in_original<'a>(
        &'a self,
        text: &'a str,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let regex = match &self.matcher {
            Matcher::Pattern { in_original, .. } if self.unless_after.is_none() => {
                in_original.get()
            }
            _ => None,
        };
        regex.into_iter().flat_map(|regex| matches(regex, text, 0..text.len()))
    }

    fn is_excused(&self, words: &str, at: usize) -> bool {
        let before = &words.as_bytes()[at.saturating_sub(LOOK_BACK)..at];
        // The line before has no say, or a planted "do not" could clear an attack.
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        self.unless_after.as_ref().is_some_and(|excuse| excuse.regex().is_match(line))
    }
}

fn matches<'a>(
    regex: &'a Regex,
    haystack: &'a str,
    span: Range<usize>,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let found = regex.find_iter(Input::new(haystack).span(span)).filter(|found| !found.is_empty());
    found.map(|found| widen(haystack, &found.range(), 0))
}
