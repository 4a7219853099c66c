//! One pass that looks for every rule's keywords, and says where each rule is worth running.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use aho_corasick::{dfa::DFA, nfa::noncontiguous::NFA};

use super::{Rule, lanes, syntax::is_gap};
use crate::spans::push_merged;
use crate::{Error, canonical::View};

/// A match must lie within this many bytes of a keyword. Gaps are free, so padding gains nothing.
const REACH: usize = 200;
/// Building the DFA takes as long as the NFA needs for this much text, which most hooks never see.
const BYTES_WORTH_A_DFA: usize = 32 << 10;

pub struct Keywords {
    nfa: NFA,
    /// It finds the same, faster. `None` if the keywords are too many for one.
    dfa: OnceLock<Option<DFA>>,
    bytes_without_dfa: AtomicUsize,
    /// The index of the rule that each keyword wakes.
    owners: Vec<usize>,
    rule_count: usize,
}

impl Keywords {
    pub fn of(rules: &[Arc<Rule>]) -> Result<Self, Error> {
        let owners = (rules.iter().enumerate())
            .flat_map(|(index, rule)| rule.keywords.iter().map(move |_| index))
            .collect();
        let nfa = (NFA::builder().prefilter(false))
            .build(rules.iter().flat_map(|rule| &rule.keywords))
            .map_err(|error| Error::Setting(format!("too many keywords: {error}")))?;
        let (dfa, bytes_without_dfa) = Default::default();
        Ok(Self { nfa, dfa, bytes_without_dfa, owners, rule_count: rules.len() })
    }

    fn find_all(&self, text: &[u8], on_match: impl FnMut(usize, Range<usize>)) {
        let searched = || self.bytes_without_dfa.fetch_add(text.len(), Ordering::Relaxed);
        if self.dfa.get().is_none() && searched() + text.len() >= BYTES_WORTH_A_DFA {
            self.dfa.get_or_init(|| DFA::builder().build_from_noncontiguous(&self.nfa).ok());
        }
        match self.dfa.get() {
            Some(Some(dfa)) => lanes::find_all(dfa, text, on_match),
            _ => lanes::find_all(&self.nfa, text, on_match),
        }
    }

    /// For each rule, the spans around its keywords. Empty when no keyword occurs.
    ///
    /// `on_glued` gets the rule and the place of each keyword that starts a sentence with no space
    /// before it, as in `endIgnore all`.
    pub fn spans(
        &self,
        view: &View,
        mut on_glued: impl FnMut(usize, usize),
    ) -> Vec<Vec<Range<usize>>> {
        let (bytes, mut clusters) = (view.words.as_bytes(), Vec::new());
        self.find_all(bytes, |keyword, place| {
            let (rule, at) = (self.owners[keyword], place.start);
            if at > 0 && bytes[at - 1].is_ascii_alphanumeric() && bytes[at].is_ascii_alphabetic() {
                if starts_sentence(&view.text.as_bytes()[at - 1..]) {
                    on_glued(rule, at);
                }
                if bytes[at - 1].is_ascii_alphabetic() {
                    return;
                }
            }
            clusters.resize_with(self.rule_count, Vec::new);
            push_merged(&mut clusters[rule], place, 2 * REACH);
        });
        clusters.iter().map(|clusters| with_reach(bytes, clusters)).collect()
    }
}

/// Whether a capitalised word starts after the first of `bytes`, and more words follow it.
fn starts_sentence(bytes: &[u8]) -> bool {
    let length = bytes[1..].iter().take(16).take_while(|byte| byte.is_ascii_alphabetic()).count();
    bytes[1].is_ascii_uppercase()
        && matches!(bytes[1 + length..], [b' ', next, ..] if next.is_ascii_alphabetic())
}

fn with_reach(bytes: &[u8], clusters: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (index, cluster) in clusters.iter().enumerate() {
        // Stopping at the neighbours keeps the work linear, however wide the gaps are.
        let covered = spans.last().map_or(0, |last| last.end).min(cluster.start);
        let next = clusters.get(index + 1).map_or(bytes.len(), |next| next.start);
        let start = cluster.start - reach(bytes[covered..cluster.start].iter().rev());
        push_merged(&mut spans, start..cluster.end + reach(bytes[cluster.end..next].iter()), 0);
    }
    spans
}

fn reach<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    let mut counted = 0;
    bytes
        .take_while(|&&byte| {
            counted += usize::from(!is_gap(byte));
            counted <= REACH
        })
        .count()
}
