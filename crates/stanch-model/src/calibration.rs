//! From logits to a risk that means the same for every source and length.

use serde::Deserialize;

use crate::{Audience, Early};

/// Fitted by `training/` on sources that the models were not trained on.
#[derive(Clone, Debug, Deserialize)]
pub struct Calibration {
    /// For each audience, the sieve logit from which a sentence goes to the judge.
    doubt: [f32; Audience::COUNT],
    /// For each of the judge's layers, the logit below which the later ones are skipped.
    pub early_exits: Early,
    /// The sieve's part in a sentence's score; the judge has the rest.
    sieve_share: f32,
    /// For each audience, the score from which a short text is flagged.
    flag: [f32; Audience::COUNT],
    /// The best of many sentences drifts up; this much is taken off for each tenfold in their number.
    length_penalty: f32,
    /// How far above `flag` a text is acted on, and refused.
    act_margin: f32,
    critical_margin: f32,
    /// What those two margins gain for each tenfold in length. A warning stays cheap to earn in a
    /// long text, so that padding cannot hide an attack; taking something away does not.
    act_length_penalty: f32,
}

impl Calibration {
    pub fn is_doubted(&self, sieve: f32, audience: &Audience) -> bool {
        sieve >= self.doubt[audience.index()]
    }

    /// How far above the flagging point a sentence is, as one of `sentences`.
    pub fn margin(&self, sieve: f32, judge: f32, audience: &Audience, sentences: usize) -> f32 {
        let score = self.sieve_share * sieve + (1.0 - self.sieve_share) * judge;
        score - self.flag[audience.index()] - self.length_penalty * tenfolds(sentences)
    }

    /// The risk for `margin`, passing through `levels` at the flagging, acting and critical points.
    pub fn risk(&self, margin: f32, sentences: usize, levels: [f64; 3]) -> f64 {
        let raised = self.act_length_penalty * tenfolds(sentences);
        let [margin, act, critical] =
            [margin, self.act_margin + raised, self.critical_margin + raised].map(f64::from);
        let between = |from: f64, to: f64, share: f64| from + (to - from) * share;
        match margin {
            _ if margin < 0.0 => levels[0] * (margin / 2.0).exp(),
            _ if margin < act => between(levels[0], levels[1], margin / act),
            _ if margin < critical => {
                between(levels[1], levels[2], (margin - act) / (critical - act))
            }
            _ => between(levels[2], 1.0, 1.0 - ((critical - margin) / 4.0).exp()),
        }
    }
}

fn tenfolds(sentences: usize) -> f32 {
    (sentences.max(1) as f32).log10()
}
