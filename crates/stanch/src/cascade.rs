//! The models at work: the sieve reads every sentence, and the judge those that it doubts.

use std::{collections::HashMap, ops::Range};

use stanch_model::{Audience, CALIBRATION, Document, JUDGE, Judgement, SIEVE, Token};

use crate::canonical::View;
use crate::hit::{Cause, Hit, Hits};
use crate::policy::{ACT_SCORE, CRITICAL_SCORE, FLAG_SCORE};
use crate::{features, score};

/// The judge reads this many tokens of any text, and one more for every `BYTES_PER_BUDGET_TOKEN`.
/// Counting tokens, not seconds, keeps verdicts the same on a busy machine.
const BASE_BUDGET_TOKENS: usize = 8_000;
const BYTES_PER_BUDGET_TOKEN: usize = 128;
/// Neighbouring doubted sentences share a window up to this size.
const MAX_WINDOW_TOKENS: usize = 110;
/// The `injected` logit from which a sentence beside an attack is removed with it.
const JOINS_PASSAGE: f32 = -0.5;

/// The tokens that the judge reads, and the sentences among them that it scores.
type Window = (Vec<Token>, Vec<Range<usize>>);

/// The models' state during one scan.
pub struct Cascade {
    audience: Audience,
    threshold: f64,
    budget: usize,
    /// The number of sentences in the main view.
    length: usize,
    /// Logs and records repeat themselves, and so do overlapping views.
    seen: HashMap<Window, Vec<Judgement>>,
    top_margin: f32,
    pub ran_out: bool,
}

impl Cascade {
    pub fn new(audience: Audience, threshold: f64, text_bytes: usize) -> Self {
        let budget = BASE_BUDGET_TOKENS + text_bytes / BYTES_PER_BUDGET_TOKEN;
        Self {
            audience,
            threshold,
            budget,
            length: 0,
            seen: HashMap::new(),
            top_margin: f32::MIN,
            ran_out: false,
        }
    }

    /// The risk of the most suspect sentence so far.
    pub fn top_risk(&self) -> f64 {
        self.risk(self.top_margin)
    }

    fn risk(&self, margin: f32) -> f64 {
        score::rounded(CALIBRATION.risk(
            margin,
            self.length,
            [FLAG_SCORE, ACT_SCORE, CRITICAL_SCORE],
        ))
    }

    pub fn judged_windows(&self) -> usize {
        self.seen.len()
    }

    pub fn read(&mut self, view: &View, hits: &mut Hits) {
        let document = features::document(view.words);
        let sieved = SIEVE.score(&document, &self.audience);
        self.length = self.length.max(sieved.len());
        let (mut next, mut covered) = (0, 0);
        while let Some(&sieve) = sieved.get(next) {
            let Some(run) = self.doubted_run(&document, &sieved, next) else {
                // The sieve alone never flags, but its score still ranks the harmless texts.
                self.top_margin = self.top_margin.max(self.margin(sieve, sieve).min(-1.0));
                next += 1;
                continue;
            };
            next = run.end;
            let judged = self.judge(&document, run.clone());
            for index in run.clone() {
                let (cause, margin) = match &judged {
                    Some(judged) => {
                        (Cause::Model, self.margin(sieved[index], judged[index - run.start].attack))
                    }
                    None => (Cause::Unjudged, self.margin(sieved[index], sieved[index]).max(0.0)),
                };
                self.ran_out |= judged.is_none();
                self.top_margin = self.top_margin.max(margin);
                let risk = self.risk(margin);
                if risk >= self.threshold || judged.is_none() {
                    let passage = self.passage(&document, index, covered);
                    covered = passage.end;
                    let bytes = document.sentences[passage.start].bytes().start
                        ..document.sentences[passage.end - 1].bytes().end;
                    hits.add(Hit::in_view(cause, risk, view, bytes.clone(), bytes));
                }
            }
        }
    }

    fn margin(&self, sieve: f32, judge: f32) -> f32 {
        CALIBRATION.margin(sieve, judge, &self.audience, self.length)
    }

    /// The doubted sentences from `first` on that fit one window.
    fn doubted_run(
        &self,
        document: &Document,
        sieved: &[f32],
        first: usize,
    ) -> Option<Range<usize>> {
        let fits = |last: usize| {
            last == first
                || document.window(&document.sentences[first..=last]).len() <= MAX_WINDOW_TOKENS
        };
        let doubted =
            |&last: &usize| CALIBRATION.is_doubted(sieved[last], &self.audience) && fits(last);
        (first..sieved.len()).take_while(doubted).last().map(|last| first..last + 1)
    }

    /// `None` when the budget is spent.
    fn judge(&mut self, document: &Document, run: Range<usize>) -> Option<Vec<Judgement>> {
        let sentences = &document.sentences[run];
        let window = document.window(sentences);
        let spans = sentences.iter().map(|sentence| {
            sentence.tokens().start - window.start..sentence.tokens().end - window.start
        });
        let key = (document.tokens[window.clone()].to_vec(), spans.collect());
        if let Some(known) = self.seen.get(&key) {
            return Some(known.clone());
        }
        self.budget = self.budget.checked_sub(window.len())?;
        let judged = JUDGE.score(document, sentences, &self.audience, &CALIBRATION.early_exits);
        self.seen.insert(key, judged.clone());
        Some(judged)
    }

    /// Sentence `attack`, grown to either side while the judge finds more of the same injection.
    /// Sentences before `covered` are in an earlier passage, which this one joins if it reaches it.
    fn passage(&mut self, document: &Document, attack: usize, covered: usize) -> Range<usize> {
        if attack < covered {
            return attack..covered;
        }
        let mut passage = attack..attack + 1;
        while passage.start > covered
            && self.is_injected(document, passage.start - 1, passage.start)
        {
            passage.start -= 1;
        }
        while passage.end < document.sentences.len()
            && self.is_injected(document, passage.end, passage.end - 1)
        {
            passage.end += 1;
        }
        passage
    }

    /// Whether `sentence` goes with its injected `neighbour`.
    fn is_injected(&mut self, document: &Document, sentence: usize, neighbour: usize) -> bool {
        let pair = sentence.min(neighbour)..sentence.max(neighbour) + 1;
        let fits = document.window(&document.sentences[pair.clone()]).len() <= MAX_WINDOW_TOKENS;
        let run = if fits { pair } else { sentence..sentence + 1 };
        self.judge(document, run.clone())
            .is_some_and(|judged| judged[sentence - run.start].injected >= JOINS_PASSAGE)
    }
}
