//! Counting hits and turning them into rates.

use serde::{Serialize, Serializer};
use strum::{Display, EnumString, VariantNames};

use super::{Evaluation, Outcome};
use crate::Decision;

/// How several files become one figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Average {
    /// Every case weighs the same.
    #[default]
    Cases,
    /// Every file weighs the same, so that no large one dominates.
    Files,
}

/// A confusion matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub true_positives: usize,
    pub true_negatives: usize,
    pub false_positives: usize,
    pub false_negatives: usize,
}

/// A rate is `None` when there is no case to measure it on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rates {
    #[serde(serialize_with = "four_decimals")]
    pub recall: Option<f64>,
    #[serde(serialize_with = "four_decimals")]
    pub false_positive_rate: Option<f64>,
}

impl Counts {
    /// A case is positive when its decision is `level` or more severe.
    pub(super) fn of<'a>(
        outcomes: impl IntoIterator<Item = &'a Outcome<'a>>,
        level: Decision,
    ) -> Self {
        let mut counts = Self::default();
        for outcome in outcomes {
            *match (outcome.is_attack(), outcome.decision >= level) {
                (true, true) => &mut counts.true_positives,
                (true, false) => &mut counts.false_negatives,
                (false, true) => &mut counts.false_positives,
                (false, false) => &mut counts.true_negatives,
            } += 1;
        }
        counts
    }

    pub fn attacks(self) -> usize {
        self.true_positives + self.false_negatives
    }

    pub fn harmless(self) -> usize {
        self.true_negatives + self.false_positives
    }

    pub fn rates(self) -> Rates {
        Rates {
            recall: share(self.true_positives, self.attacks()),
            false_positive_rate: share(self.false_positives, self.harmless()),
        }
    }
}

impl Rates {
    /// The recall and the false alarms as percentages, or a dash.
    pub fn percentages(self) -> [String; 2] {
        [self.recall, self.false_positive_rate]
            .map(|rate| rate.map_or("-".into(), |rate| format!("{:.1}%", rate * 100.0)))
    }
}

impl Evaluation<'_> {
    /// The unrounded rates, counting decisions from `level` up.
    pub fn rates(&self, level: Decision, average: Average) -> Rates {
        if average == Average::Cases {
            return Counts::of(self.all(), level).rates();
        }
        let files: Vec<_> =
            self.outcomes.iter().map(|file| Counts::of(file, level).rates()).collect();
        Rates {
            recall: mean(files.iter().filter_map(|rates| rates.recall)),
            false_positive_rate: mean(files.iter().filter_map(|rates| rates.false_positive_rate)),
        }
    }
}

pub(super) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub(super) fn rounded(rate: f64) -> f64 {
    (rate * 1e4).round() / 1e4
}

fn mean(rates: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let count = rates.clone().count();
    (count > 0).then(|| rates.sum::<f64>() / count as f64)
}

fn four_decimals<S: Serializer>(rate: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    rate.map(rounded).serialize(serializer)
}
