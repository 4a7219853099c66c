//! One rule, and how it searches a stretch of text.

use std::{ops::Range, sync::OnceLock};

use regex_automata::{Anchored, Input, meta::Regex};

use super::phrase::{Phrase, Terms};
use super::{excuse, file::Entry, syntax};
use crate::{Error, RuleFile, canonical::View, spans::widen};

/// Building the automaton takes time in the square of a keyword's length.
const MAX_KEYWORD_BYTES: usize = 200;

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

impl Rule {
    pub(super) fn new(
        file: &RuleFile,
        entry: &Entry,
        terms: &Terms,
        built_in: bool,
    ) -> Result<Self, Error> {
        let id = &entry.id.value;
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
                (Matcher::Phrase(Phrase::anywhere(&written.value, terms)), written)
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
        let is_unusable = |keyword: &String| !(1..=MAX_KEYWORD_BYTES).contains(&keyword.len());
        if let Some(index) = keywords.iter().position(is_unusable) {
            let message = format!("a keyword has from 1 to {MAX_KEYWORD_BYTES} bytes");
            return Err(file.error_at(&entry.keywords[index], message));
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
                .map(|written| Phrase::at_end(&written.value, terms)),
        };
        if !built_in {
            let broken = |at, why| file.error_at(at, format!("rule {id} does not compile: {why}"));
            rule.compile_matcher().map_err(|why| broken(written, why))?;
            if let Some((phrase, written)) =
                rule.unless_after.as_ref().zip(entry.unless_after.as_ref())
            {
                phrase.check().map_err(|why| broken(written, why))?;
            }
        }
        Ok(rule)
    }

    fn compile_matcher(&self) -> Result<(), String> {
        let compiled = |cell: &OnceLock<Regex>, regex| _ = cell.set(regex);
        match &self.matcher {
            Matcher::Phrase(phrase) => phrase.check()?,
            Matcher::Pattern { in_views, in_original, written } => {
                compiled(in_original, syntax::compile_pattern(written)?);
                compiled(in_views, syntax::compile_pattern(&syntax::for_views(written))?);
            }
        }
        Ok(())
    }

    pub(super) fn applies(&self, in_chat: bool) -> bool {
        !(in_chat && self.outside_chat)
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
        matches(regex, haystack, span).filter(|found| {
            !self
                .unless_after
                .as_ref()
                .is_some_and(|words| excuse::applies(words, view, found.start))
        })
    }

    /// A phrase's match at `at`, whether or not a word starts there.
    pub(super) fn find_at(&self, view: &View, at: usize) -> Option<Range<usize>> {
        let Matcher::Phrase(phrase) = &self.matcher else { return None };
        let found =
            phrase.regex().search_half(&Input::new(&view.words[at..]).anchored(Anchored::Yes));
        found
            .filter(|end| end.offset() > 0)
            .map(|end| widen(view.words, &(at..at + end.offset()), 0))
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
}

fn matches<'a>(
    regex: &'a Regex,
    haystack: &'a str,
    span: Range<usize>,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let found = regex.find_iter(Input::new(haystack).span(span)).filter(|found| !found.is_empty());
    found.map(|found| widen(haystack, &found.range(), 0))
}
