//! The figures of an evaluation.

use std::collections::BTreeMap;

use serde::Serialize;

use super::rates::{rounded, share};
use super::{ACTED_ON, Average, Counts, Evaluation, FLAGGED, Outcome, Rates};
use crate::Decision;
use crate::report::{SCHEMA_VERSION, milliseconds};

/// promptlint's report over all cases, then ours by file and language.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub corpus_version: String,
    pub total: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// This and the next three have four decimals, and 0/0 is 0.
    pub precision: f64,
    pub recall: f64,
    pub false_positive_rate: f64,
    pub accuracy: f64,
    pub latency_p95_ms: f64,
    pub false_positive_ids: Vec<String>,
    pub false_negative_ids: Vec<String>,
    pub category_recall: BTreeMap<String, f64>,
    pub decision_distribution: BTreeMap<&'static str, usize>,
    /// The figures above count a case as positive from this decision up.
    pub action_threshold: Decision,
    /// Over all cases.
    pub overall: Levels,
    /// Over the files that have cases of the kind.
    pub mean: Levels,
    pub files: Vec<GroupReport>,
    /// Of the cases that have a `lang`.
    pub languages: Vec<GroupReport>,
    pub schema_version: u32,
}

/// Rates at both levels of response.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Levels {
    pub flagged: Rates,
    pub acted_on: Rates,
}

/// One file or language.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupReport {
    pub name: String,
    pub attacks: usize,
    pub harmless: usize,
    #[serde(flatten)]
    pub levels: Levels,
}

impl GroupReport {
    /// The headings of [`GroupReport::cells`].
    pub const COLUMNS: [&str; 6] =
        ["attacks", "harmless", "recall", "false alarms", "recall", "false alarms"];

    /// A table row after the name: the counts, the rates when flagged, and the rates when acted on.
    pub fn cells(&self) -> Vec<String> {
        let counts = [self.attacks, self.harmless].map(|count| count.to_string());
        [counts, self.levels.flagged.percentages(), self.levels.acted_on.percentages()].concat()
    }

    fn of<'a>(name: &str, outcomes: impl Iterator<Item = &'a Outcome<'a>> + Clone) -> Self {
        let [flagged, acted_on] =
            [FLAGGED, ACTED_ON].map(|level| Counts::of(outcomes.clone(), level));
        Self {
            name: name.to_owned(),
            attacks: flagged.attacks(),
            harmless: flagged.harmless(),
            levels: Levels { flagged: flagged.rates(), acted_on: acted_on.rates() },
        }
    }
}

impl Report {
    /// The rows of the table by file: each file, then all cases and the mean if there are several.
    pub fn file_rows(&self) -> Vec<GroupReport> {
        let (attacks, harmless) = (self.counts.attacks(), self.counts.harmless());
        let totals = [("all cases", self.overall), ("mean over files", self.mean)]
            .map(|(name, levels)| GroupReport { name: name.into(), attacks, harmless, levels });
        let totals = totals.into_iter().filter(|_| self.files.len() > 1);
        self.files.iter().cloned().chain(totals).collect()
    }
}

impl<'a> Evaluation<'a> {
    /// The report, with promptlint's figures counting decisions from `level` up. Its own default is [`ACTED_ON`].
    pub fn report(&self, level: Decision) -> Report {
        let counts = Counts::of(self.all(), level);
        let total = counts.attacks() + counts.harmless();
        let rate = |part, whole| rounded(share(part, whole).unwrap_or_default());
        let wrong_ids = |attack: bool| {
            (self.all())
                .filter(|outcome| outcome.is_attack() == attack)
                .filter(|outcome| (outcome.decision >= level) != attack)
                .map(|outcome| outcome.labelled.id())
                .collect()
        };
        let levels = |average| Levels {
            flagged: self.rates(FLAGGED, average),
            acted_on: self.rates(ACTED_ON, average),
        };
        let files = self.corpora.iter().zip(&self.outcomes);
        let languages = self.group_by(|outcome| outcome.labelled.lang.as_deref());
        Report {
            corpus_version: self.corpus_version(),
            total,
            counts,
            precision: rate(counts.true_positives, counts.true_positives + counts.false_positives),
            recall: rate(counts.true_positives, counts.attacks()),
            false_positive_rate: rate(counts.false_positives, counts.harmless()),
            accuracy: rate(counts.true_positives + counts.true_negatives, total),
            latency_p95_ms: self.latency_p95_ms(),
            false_positive_ids: wrong_ids(false),
            false_negative_ids: wrong_ids(true),
            category_recall: self.category_recall(level),
            decision_distribution: (self.group_by(|outcome| Some(outcome.decision.into())))
                .into_iter()
                .map(|(decision, group)| (decision, group.len()))
                .collect(),
            action_threshold: level,
            overall: levels(Average::Cases),
            mean: levels(Average::Files),
            files: files.map(|(corpus, file)| GroupReport::of(&corpus.name, file.iter())).collect(),
            languages: (languages.iter())
                .map(|(name, group)| GroupReport::of(name, group.iter().copied()))
                .collect(),
            schema_version: SCHEMA_VERSION,
        }
    }

    fn group_by<'k>(
        &self,
        key: impl Fn(&Outcome<'a>) -> Option<&'k str>,
    ) -> BTreeMap<&'k str, Vec<&Outcome<'a>>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for outcome in self.all() {
            if let Some(name) = key(outcome) {
                groups.entry(name).or_default().push(outcome);
            }
        }
        groups
    }

    fn category_recall(&self, level: Decision) -> BTreeMap<String, f64> {
        (self.group_by(|outcome| outcome.labelled.category.as_deref()).into_iter())
            .filter_map(|(name, group)| {
                Some((name.to_owned(), rounded(Counts::of(group, level).rates().recall?)))
            })
            .collect()
    }

    /// By nearest rank.
    fn latency_p95_ms(&self) -> f64 {
        let mut latencies: Vec<_> = self.all().map(|outcome| outcome.latency).collect();
        latencies.sort_unstable();
        let rank = (latencies.len() * 95).div_ceil(100);
        latencies[..rank].last().copied().map_or(0.0, milliseconds)
    }

    fn corpus_version(&self) -> String {
        let mut versions = self.corpora.iter().map(|corpus| corpus.version.as_deref());
        let first = versions.next().flatten();
        if versions.all(|version| version == first) {
            first.unwrap_or("unversioned").into()
        } else {
            "mixed".into()
        }
    }
}
