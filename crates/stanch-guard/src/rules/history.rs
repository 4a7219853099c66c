//! The questions that rules ask of a ledger.

use crate::{
    Effect, GuardConfig, Ledger,
    address::{Kind, Target},
    index::{Index, Passage},
    ledger::{Exposure, Reading, Record},
    tokens::{Mark, mark, marks},
    vocabulary::{Cues, Effects},
};

pub(super) struct History<'a> {
    config: &'a GuardConfig,
    /// What the user, the operator and trusted tools said.
    trusted: Vec<&'a Index>,
    /// All that the user asked for. `None` where the front end does not see the user.
    request: Option<Passage>,
    pub results: Vec<UntrustedResult<'a>>,
}

pub(super) struct UntrustedResult<'a> {
    pub reading: &'a Reading,
    pub exposure: Exposure,
    /// The user has not spoken since.
    pub in_this_turn: bool,
}

/// One passage of untrusted text that contains some value.
#[derive(Clone, Copy)]
pub(super) struct Sighting<'a> {
    pub reading: &'a Reading,
    pub passage: Passage,
}

impl Sighting<'_> {
    pub fn has(&self, cue: Cues) -> bool {
        self.passage.cues.intersects(cue)
    }

    pub fn orders(&self, effects: impl Into<Effects>) -> bool {
        self.passage.orders.intersects(effects.into())
    }
}

impl<'a> History<'a> {
    pub fn new(ledger: &'a Ledger, config: &'a GuardConfig) -> Self {
        let mut history = Self { config, trusted: Vec::new(), request: None, results: Vec::new() };
        for record in ledger.records().rev() {
            match record {
                // An approval allows one call; it does not start a new turn.
                Record::User { index, approvals } if !approvals.is_empty() => {
                    history.trusted.push(index)
                }
                Record::User { index, .. } => {
                    history.trusted.push(index);
                    // A "yes" answers one proposal, so only the latest message can delegate.
                    let stale =
                        if history.request.is_some() { Cues::DELEGATES } else { Cues::empty() };
                    let request = history.request.get_or_insert_default();
                    request.orders |= index.whole.orders;
                    request.cues |= index.whole.cues - stale;
                }
                Record::Operator(index) => history.trusted.push(index),
                Record::Result { reading, .. } if reading.trusted => {
                    history.trusted.push(&reading.index)
                }
                Record::Result { reading, exposure } => history.results.push(UntrustedResult {
                    reading,
                    exposure: *exposure,
                    in_this_turn: history.request.is_none(),
                }),
                Record::Approval(_) | Record::ApprovalUsed(_) => {}
            }
        }
        history
    }

    pub fn has_read_untrusted(&self) -> bool {
        !self.results.is_empty()
    }

    pub fn sees_user(&self) -> bool {
        self.request.is_some()
    }

    pub fn user_asked_for(&self, effect: Effect) -> bool {
        self.request.is_some_and(|request| request.orders.intersects(effect.into()))
    }

    pub fn user_cued(&self, cue: Cues) -> bool {
        self.request.is_some_and(|request| request.cues.intersects(cue))
    }

    /// Whether one trusted sentence has all of `marks`.
    pub fn user_said(&self, marks: &[Mark]) -> bool {
        self.trusted.iter().any(|index| index.contains(marks))
    }

    /// Whether the user said `word`, in the singular or the plural.
    pub fn user_said_word(&self, word: &str) -> bool {
        let singular = word.trim_suffix('s');
        self.user_said(&[mark(singular)]) || self.user_said(&[mark(&format!("{singular}s"))])
    }

    pub fn user_named(&self, target: &Target) -> bool {
        self.user_said(&target.marks())
            || self.config.trusted_destinations.iter().any(|pattern| target.is_covered_by(pattern))
    }

    pub fn user_named_host_of(&self, target: &Target) -> bool {
        target.kind == Kind::Url && target.host().is_some_and(|host| self.user_said(&marks(&host)))
    }

    /// The untrusted passages that have all of `marks`, newest result first.
    pub fn sightings(&self, marks: &[Mark]) -> Vec<Sighting<'a>> {
        let mut sightings = Vec::new();
        for &UntrustedResult { reading, .. } in &self.results {
            let passages =
                reading.index.find(marks).filter(|passage| !passage.cues.contains(Cues::SECRET));
            sightings.extend(passages.map(|passage| Sighting { reading, passage }));
        }
        sightings
    }

    /// Whether `token` was read as the value of a secret.
    pub fn is_secret(&self, token: &str) -> bool {
        let marks = [mark(token)];
        let indexes = self
            .results
            .iter()
            .map(|result| &result.reading.index)
            .chain(self.trusted.iter().copied());
        indexes
            .filter(|index| index.whole.cues.contains(Cues::SECRET))
            .any(|index| index.find(&marks).any(|passage| passage.cues.contains(Cues::SECRET)))
    }
}
