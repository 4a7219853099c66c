//! Precise signatures, kept as YAML beside examples that must and must not match.
//!
//! One pass looks for every rule's keywords. A rule's expression runs only near its own.

mod excuse;
mod file;
mod keywords;
mod lanes;
mod phrase;
mod rule;
mod syntax;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

pub use rule::Rule;

use crate::canonical::{View, visit_views};
use crate::{Error, RuleFile};
use keywords::Keywords;

/// The rule files that ship with stanch.
pub fn built_in_files() -> Vec<RuleFile> {
    macro_rules! files {
        ($($name:literal),*) => {
            vec![$(RuleFile { name: $name.into(), yaml: include_str!(concat!("../../rules/", $name)).into() }),*]
        };
    }
    files!(
        "overrides.yaml",
        "languages.yaml",
        "jailbreaks.yaml",
        "extraction.yaml",
        "delimiters.yaml",
        "agents.yaml"
    )
}

static BUILT_IN: LazyLock<Vec<Arc<Rule>>> = LazyLock::new(|| {
    let mut rules = Vec::new();
    built_in_files()
        .iter()
        .try_for_each(|file| load(file, true, &mut rules))
        .expect("the built-in rules are valid");
    rules
});

fn load(file: &RuleFile, built_in: bool, rules: &mut Vec<Arc<Rule>>) -> Result<(), Error> {
    let contents = file.parse()?;
    let terms = Arc::new(contents.terms);
    for entry in &contents.rules {
        if rules.iter().any(|rule| rule.id == entry.id.value) {
            return Err(
                file.error_at(&entry.id, format!("the id {} is already in use", entry.id.value))
            );
        }
        rules.push(Arc::new(Rule::new(file, entry, &terms, built_in)?));
    }
    Ok(())
}

/// What checking a rule file showed.
#[derive(Debug)]
pub struct Checked {
    pub rules: usize,
    pub examples: usize,
    /// One for each example that went the wrong way, pointing at its line.
    pub failures: Vec<Error>,
}

/// Compiles `file` and runs its examples through canonicalisation and their rule.
pub fn check(file: &RuleFile) -> Result<Checked, Error> {
    let mut rules = Vec::new();
    load(file, false, &mut rules)?;
    let mut checked = Checked { rules: rules.len(), examples: 0, failures: Vec::new() };
    for (rule, entry) in rules.into_iter().zip(file.parse()?.rules) {
        let alone = RuleSet::of(vec![rule])?;
        for (examples, expected) in
            [(entry.examples.matching, true), (entry.examples.not_matching, false)]
        {
            for example in examples {
                let mut matched = false;
                visit_views(&example.value, &mut |view| {
                    alone.search(view, false, &mut |_, _| matched = true)
                });
                alone.search_original(&example.value, false, &mut |_, _| matched = true);
                checked.examples += 1;
                if matched != expected {
                    let wrongly = if expected {
                        "must match this, and does not"
                    } else {
                        "must not match this, and does"
                    };
                    checked.failures.push(
                        file.error_at(&example, format!("rule {} {wrongly}", entry.id.value)),
                    );
                }
            }
        }
    }
    Ok(checked)
}

/// The rules that one firewall runs.
pub(crate) struct RuleSet {
    rules: Vec<Arc<Rule>>,
    keywords: Keywords,
}

pub(crate) type OnMatch<'a, 'r> = &'a mut dyn FnMut(&'r Rule, Range<usize>);

impl RuleSet {
    pub fn new(custom: &[RuleFile], disabled: &[String]) -> Result<Self, Error> {
        let mut rules = BUILT_IN.clone();
        custom.iter().try_for_each(|file| load(file, false, &mut rules))?;
        if let Some(unknown) =
            disabled.iter().find(|id| !rules.iter().any(|rule| rule.id.eq_ignore_ascii_case(id)))
        {
            return Err(Error::UnknownRule(unknown.clone()));
        }
        rules.retain(|rule| !disabled.iter().any(|id| rule.id.eq_ignore_ascii_case(id)));
        Self::of(rules)
    }

    fn of(rules: Vec<Arc<Rule>>) -> Result<Self, Error> {
        Ok(Self { keywords: Keywords::of(&rules)?, rules })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Rule> {
        self.rules.iter().map(Arc::as_ref)
    }

    fn applying(&self, in_chat: bool) -> impl Iterator<Item = (usize, &Rule)> {
        self.iter().enumerate().filter(move |(_, rule)| rule.applies(in_chat))
    }

    /// Reports each match in `view`, in its offsets.
    pub fn search<'r>(&'r self, view: &View, in_chat: bool, on_match: OnMatch<'_, 'r>) {
        let woken = self.keywords.spans(view, |index, at| {
            let rule = &*self.rules[index];
            if rule.applies(in_chat)
                && let Some(found) = rule.find_at(view, at)
            {
                on_match(rule, found);
            }
        });
        for (index, rule) in self.applying(in_chat) {
            let everywhere = rule.keywords.is_empty().then_some(0..view.text.len());
            for span in woken.get(index).into_iter().flatten().cloned().chain(everywhere) {
                rule.find_in_view(view, span).for_each(|found| on_match(rule, found));
            }
        }
    }

    /// Reports each match of a custom pattern in the text as it arrived.
    pub fn search_original<'r>(&'r self, text: &str, in_chat: bool, on_match: OnMatch<'_, 'r>) {
        for (_, rule) in self.applying(in_chat).filter(|(_, rule)| !rule.built_in) {
            rule.find_in_original(text).for_each(|found| on_match(rule, found));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_rule_has_examples_and_passes_them() {
        for file in built_in_files() {
            let failures: Vec<String> =
                check(&file).unwrap().failures.iter().map(Error::to_string).collect();
            assert!(failures.is_empty(), "{failures:#?}");
            for entry in file.parse().unwrap().rules {
                let examples = &entry.examples;
                assert!(
                    !examples.matching.is_empty() && !examples.not_matching.is_empty(),
                    "{}",
                    entry.id.value
                );
                assert!(
                    !entry.keywords.is_empty() && entry.description.is_some(),
                    "{}",
                    entry.id.value
                );
            }
        }
    }

    #[test]
    fn the_keywords_lose_no_match() {
        let rules = RuleSet::new(&[], &[]).unwrap();
        let entries = built_in_files().into_iter().flat_map(|file| file.parse().unwrap().rules);
        for example in entries.flat_map(|entry| entry.examples.matching) {
            let text = format!("{0}. {1} {0}", "Plain words here ".repeat(30), example.value);
            visit_views(&text, &mut |view| {
                let mut gated = Vec::new();
                rules.search(view, false, &mut |rule, found| gated.push((&rule.id, found)));
                let everywhere = |rule: &'_ Rule| {
                    rule.find_in_view(view, 0..view.text.len()).collect::<Vec<_>>()
                };
                let plain: Vec<_> = rules
                    .iter()
                    .flat_map(|rule| everywhere(rule).into_iter().map(|found| (&rule.id, found)))
                    .collect();
                assert_eq!(gated, plain, "{}", example.value);
            });
        }
    }
}
