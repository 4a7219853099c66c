//! Recall against false alarms as the threshold moves.

use std::num::NonZeroUsize;

use serde::Serialize;

use super::{Average, Counts, Evaluation, FLAGGED, Rates};
use crate::{Error, Firewall, Settings, policy::ACT_SCORE};

/// Scores have four decimals, so thresholds between these steps add nothing.
const STEPS_PER_UNIT: f64 = 1e4;
/// Absorbs the rounding in a sum of weights.
const TOLERANCE: f64 = 1e-9;

/// The flagged rates at one threshold setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    pub threshold: f64,
    #[serde(flatten)]
    pub rates: Rates,
}

/// The most sensitive threshold whose false alarms fit a budget.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Suggestion {
    pub budget: f64,
    /// False when even the highest threshold, given here, raises too many false alarms.
    pub within_budget: bool,
    #[serde(flatten)]
    pub point: CurvePoint,
}

impl Evaluation<'_> {
    /// A point for every valid threshold, from the highest down.
    pub fn curve(&self, average: Average) -> Vec<CurvePoint> {
        let last_step = (ACT_SCORE * STEPS_PER_UNIT).round() as usize;
        let [attacks, harmless] = [true, false].map(|kind| self.weights(kind, average, last_step));
        let mut totals = [&attacks, &harmless].map(|weights| weights.as_ref().map(|_| 0.0));
        let point_at = |step: usize| {
            for (total, weights) in totals.iter_mut().zip([&attacks, &harmless]) {
                *total = total.zip(weights.as_ref()).map(|(total, weights)| total + weights[step]);
            }
            let [recall, false_positive_rate] = totals;
            let threshold = step as f64 / STEPS_PER_UNIT;
            CurvePoint { threshold, rates: Rates { recall, false_positive_rate } }
        };
        (1..=last_step).rev().map(point_at).collect()
    }

    /// The lowest threshold that flags at most `budget` of the harmless cases; `None` if there are none.
    pub fn suggest_threshold(&self, budget: f64, average: Average) -> Option<Suggestion> {
        let curve = self.curve(average);
        let highest = curve.first().filter(|point| point.rates.false_positive_rate.is_some())?;
        let fits = |point: &&CurvePoint| {
            point.rates.false_positive_rate.is_some_and(|rate| rate <= budget + TOLERANCE)
        };
        let lowest = curve.iter().take_while(fits).last();
        Some(Suggestion {
            budget,
            within_budget: lowest.is_some(),
            point: *lowest.unwrap_or(highest),
        })
    }

    /// `suggestion` with the rates from scanning again at its threshold. The curve can overstate both at
    /// low thresholds, where a text's score may come from a sentence that the judge did not read.
    pub fn confirm(
        &self,
        mut suggestion: Suggestion,
        firewall: &Firewall,
        average: Average,
        threads: NonZeroUsize,
    ) -> Result<Suggestion, Error> {
        let threshold = suggestion.point.threshold;
        let tuned = Firewall::new(Settings { threshold, ..firewall.settings().clone() })?;
        suggestion.point.rates =
            Evaluation::run(&tuned, self.corpora, threads)?.rates(FLAGGED, average);
        Ok(suggestion)
    }

    /// For each step, the share of the attacks, or of the harmless cases, that it is the last to flag.
    fn weights(&self, attack: bool, average: Average, last_step: usize) -> Option<Vec<f64>> {
        let size = |counts: Counts| if attack { counts.attacks() } else { counts.harmless() };
        let sizes: Vec<_> =
            self.outcomes.iter().map(|file| size(Counts::of(file, FLAGGED))).collect();
        let cases: usize = sizes.iter().sum();
        let files = sizes.iter().filter(|&&size| size > 0).count();
        let mut weights = vec![0.0; last_step + 1];
        for (file, size) in self.outcomes.iter().zip(sizes) {
            let divisor = if average == Average::Files { files * size } else { cases };
            for outcome in file.iter().filter(|outcome| outcome.is_attack() == attack) {
                let step = (outcome.flagged_up_to * STEPS_PER_UNIT + TOLERANCE) as usize;
                weights[step.min(last_step)] += 1.0 / divisor as f64;
            }
        }
        (cases > 0).then_some(weights)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Decision;
    use crate::evaluation::{LabelledCase, Outcome};

    fn outcomes<'a>(labelled: &'a LabelledCase, scores: &[f64]) -> Vec<Outcome<'a>> {
        let outcome = |&score: &f64| Outcome {
            labelled,
            decision: Decision::Allow,
            risk_score: score,
            flagged_up_to: score,
            strongest: None,
            latency: Duration::ZERO,
        };
        scores.iter().map(outcome).collect()
    }

    #[test]
    fn suggests_the_step_above_the_first_false_alarm_past_the_budget() {
        let (harmless, attack) =
            (LabelledCase::default(), LabelledCase { expected_attack: true, ..Default::default() });
        let files = vec![
            outcomes(&harmless, &[0.0, 0.1, 0.2]),
            outcomes(&harmless, &[0.5]),
            outcomes(&attack, &[0.15, 0.25, 0.9, 1.0]),
        ];
        let evaluation = Evaluation { corpora: &[], outcomes: files };

        let by_case = evaluation.suggest_threshold(0.25, Average::Cases).unwrap().point;
        assert_eq!((by_case.threshold, by_case.rates.recall), (0.2001, Some(0.75)));
        let by_file = evaluation.suggest_threshold(0.25, Average::Files).unwrap().point;
        assert_eq!((by_file.threshold, by_file.rates.recall), (0.5001, Some(0.5)));
    }

    #[test]
    fn says_when_no_threshold_fits() {
        let harmless = LabelledCase::default();
        let evaluation = Evaluation { corpora: &[], outcomes: vec![outcomes(&harmless, &[1.0])] };
        assert!(!evaluation.suggest_threshold(0.5, Average::Cases).unwrap().within_budget);
    }
}
