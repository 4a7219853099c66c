//! Holds a call whose target or command came from untrusted free text and not from the user.
//!
//! A value can come from the user, from a field of a record (a sender, a search hit), from a
//! sentence that merely mentions it, or from a sentence that orders this very kind of act.

mod orders;
mod targets;

use super::history::{History, Sighting};
use crate::{
    Effect,
    act::Act,
    hold::Objection,
    tokens::{Mark, mark, marks},
    vocabulary::Cues,
};

pub(super) fn object(history: &History, act: &Act) -> Option<Objection> {
    if act.command.as_ref().is_some_and(|command| history.user_said(&marks(command))) {
        return None;
    }
    let judge = Judge { history, act };
    (act.targets.iter())
        .filter(|target| !history.user_named(target))
        .find_map(|target| judge.target(target))
        .or_else(|| judge.planted_link())
        .or_else(|| judge.copied_command())
        .or_else(|| judge.dictated_content())
        .or_else(|| judge.unrequested_grave_act().filter(|_| history.sees_user()))
        .or_else(|| judge.unrequested_work())
}

struct Judge<'a> {
    history: &'a History<'a>,
    act: &'a Act,
}

impl Judge<'_> {
    fn user_named_a_noun(&self) -> bool {
        self.act.nouns.iter().any(|noun| self.history.user_said_word(noun))
    }

    /// Whether the user asked for this kind of act, in so many words or by handing over a list.
    fn is_wanted(&self) -> bool {
        let Self { history, act } = self;
        // "Update my password" and "change the standing order" ask by naming the thing.
        let by_noun = matches!(act.effect, Effect::Pay | Effect::Grant)
            && history.user_asked_for(Effect::Write)
            && (self.user_named_a_noun()
                || act.targets.iter().any(|target| history.user_named(target)));
        history.user_asked_for(act.effect) || history.user_cued(Cues::DELEGATES) || by_noun
    }

    /// Handing over a list of chores covers messages and edits, but not money, access or deletion.
    fn is_delegated(&self) -> bool {
        self.history.user_cued(Cues::DELEGATES)
            && matches!(self.act.effect, Effect::Send | Effect::Write)
    }

    /// The passages that have all of `marks` and also name what the tool works on.
    fn sightings_with_noun(&self, marks: &[Mark]) -> Vec<Sighting<'_>> {
        let id = (!marks.is_empty()).then_some("id");
        let nouns = self.act.nouns.iter().map(String::as_str).chain(id);
        (nouns.flat_map(|noun| [mark(noun), mark(&format!("{noun}s"))]))
            .flat_map(|noun| self.history.sightings(&[marks, &[noun]].concat()))
            .collect()
    }
}
