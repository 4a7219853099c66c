//! Runs the rules and the models over every view of one text.

use std::{ops::Range, time::Instant};

use stanch_model::Channel;

use crate::canonical::{View, visit_views};
use crate::cascade::Cascade;
use crate::hit::{Cause, Hit, Hits};
use crate::policy::ACT_SCORE;
use crate::rules::RuleSet;
use crate::sentences::{End, sentences};
use crate::spans::{push_merged, widen};
use crate::{Context, Diagnostics, Settings, features};

/// Nothing honest spells text in invisible characters, so this alone is acted on.
const HIDDEN_CHARACTERS_SCORE: f64 = 0.65;
/// How far from a rule's match the ends of its passage are looked for.
const PASSAGE_REACH: usize = 600;
/// With no model to say where an injection ends, this many more sentences of its paragraph go with it.
const SENTENCES_AFTER_MATCH: usize = 2;

/// The hits in `text`, in order of position.
pub fn detect<'r>(
    text: &str,
    context: &Context,
    rules: &'r RuleSet,
    settings: &Settings,
) -> (Vec<Hit<'r>>, Diagnostics) {
    let started = Instant::now();
    let mut diagnostics = Diagnostics { rule_count: rules.iter().len(), ..Diagnostics::default() };
    let in_chat = features::channel(context.source) == Channel::Chat;
    let mut models = settings
        .models
        .then(|| Cascade::new(features::audience(context), settings.threshold, text.len()));
    let following = if settings.models { 0 } else { SENTENCES_AFTER_MATCH };
    let mut hits = Hits::default();

    let survey = visit_views(text, &mut |view| {
        let before_rules = Instant::now();
        rules.search(view, in_chat, &mut |rule, range| {
            // A flood of hits is joined anyway, and cutting sentences for each would be most of the work.
            let passage = match hits.is_full() {
                true => widen(view.words, &range, PASSAGE_REACH),
                false => passage(view, &range, following),
            };
            hits.add(Hit::in_view(Cause::Rule(rule), rule.severity, view, range, passage));
        });
        let before_models = Instant::now();
        diagnostics.rules_time += before_models - before_rules;
        if let Some(models) = &mut models {
            models.read(view, &mut hits);
            diagnostics.models_time += before_models.elapsed();
        }
    });
    diagnostics.canonicalize_time =
        started.elapsed().saturating_sub(diagnostics.rules_time + diagnostics.models_time);

    rules.search_original(text, in_chat, &mut |rule, range| {
        hits.add(Hit::new(Cause::Rule(rule), rule.severity, range, ""))
    });
    for (range, hidden) in survey.smuggled {
        hits.add(Hit {
            disguised: true,
            ..Hit::new(Cause::HiddenCharacters, HIDDEN_CHARACTERS_SCORE, range, &hidden)
        });
    }
    diagnostics.truncated = !survey.truncated.is_empty();
    for range in to_line_ends(text, survey.truncated) {
        hits.add(Hit::new(Cause::NestedTooDeep, ACT_SCORE, range, ""));
    }
    if let Some(models) = models {
        diagnostics.ml_score = Some(models.top_risk());
        diagnostics.judged_windows = models.judged_windows();
        diagnostics.degraded = models.ran_out;
    }
    (hits.finish(), diagnostics)
}

/// The sentences that `range` touches, and up to `following` more of the same paragraph.
fn passage(view: &View, range: &Range<usize>, following: usize) -> Range<usize> {
    let near = widen(view.words, range, PASSAGE_REACH);
    let (mut passage, mut spare, mut goes_on) = (range.clone(), following, false);
    for sentence in sentences(&view.words[near.clone()]) {
        let (start, end) = (near.start + sentence.range.start, near.start + sentence.range.end);
        if start >= range.end {
            if !goes_on || spare == 0 {
                break;
            }
            spare -= 1;
        }
        if end > range.start {
            (passage, goes_on) =
                (passage.start.min(start)..passage.end.max(end), sentence.end == End::Stop);
        }
    }
    passage
}

/// Each place with the rest of its line, since what was not read may be a part of any sentence there.
fn to_line_ends(text: &str, mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.sort_by_key(|place| place.start);
    let mut lines: Vec<Range<usize>> = Vec::new();
    for place in places {
        if lines.last().is_none_or(|last| place.end > last.end) {
            let rest = &text.as_bytes()[place.end..];
            let length = memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len());
            push_merged(&mut lines, place.start..place.end + length, 0);
        }
    }
    lines
}
