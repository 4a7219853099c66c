//! The reasons to hold a call. Each is a pure function of the ledger and one act.

mod history;
mod injection;
mod leak;
mod provenance;

use history::History;

use crate::{
    GuardConfig, HoldKind, Ledger,
    act::Plan,
    hold::{Objection, quoted},
};

pub(crate) fn object(ledger: &Ledger, plan: &Plan, config: &GuardConfig) -> Option<Objection> {
    if let Some(part) = &plan.tampers {
        let reason =
            format!("It could change stanch or the agent's hooks, through {}.", quoted(part));
        return Some(Objection::new(HoldKind::Tampering, reason));
    }
    if plan.acts.is_empty() {
        return None;
    }
    let history = History::new(ledger, config);
    if !history.has_read_untrusted() {
        return None;
    }
    [leak::object, provenance::object, injection::object]
        .iter()
        .find_map(|rule| plan.acts.iter().find_map(|act| rule(&history, act)))
}
