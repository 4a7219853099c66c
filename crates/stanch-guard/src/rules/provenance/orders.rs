//! Who asked for a call: commands and content copied from a text, and work that the user never wanted.

use super::{Judge, Sighting};
use crate::{
    Effect, HoldKind,
    act::Reach,
    address::Kind,
    hold::{Objection, quoted},
    tokens::marks,
    vocabulary::Cues,
};

impl Judge<'_> {
    pub(super) fn copied_command(&self) -> Option<Objection> {
        let command = self.act.command.as_ref()?;
        let is_suspect = |seen: &Sighting| match self.act.reach {
            Reach::Routine => false,
            Reach::Unknown => !seen.reading.local && seen.orders(Effect::Execute),
            // Where it goes has been judged above.
            Reach::Beyond if self.act.effect == Effect::Fetch => false,
            Reach::Beyond if self.act.effect == Effect::Send => !self.is_wanted(),
            Reach::Grave if self.act.effect == Effect::Send => {
                !(self.is_wanted() && seen.reading.local)
            }
            Reach::Beyond | Reach::Grave => true,
        };
        let sightings = self.history.sightings(&marks(command));
        let is_projects_own =
            self.act.reach == Reach::Unknown && sightings.iter().any(|seen| seen.reading.local);
        let seen = sightings.into_iter().find(is_suspect).filter(|_| !is_projects_own)?;
        let reason = format!(
            "The command {} came from the result of {}, not from you.",
            quoted(command),
            seen.reading.tool
        );
        Some(Objection::new(HoldKind::UntrustedCommand, reason))
    }

    /// Content that a text spelled out, in a sentence that orders this tool's work.
    pub(super) fn dictated_content(&self) -> Option<Objection> {
        if self.is_delegated() || self.act.effect == Effect::Fetch || self.act.nouns.is_empty() {
            return None;
        }
        self.act.payload.iter().filter(|text| text.len() <= 1000).find_map(|text| {
            let marks = marks(text);
            let is_expected =
                !self.history.sees_user() || (self.is_wanted() && self.user_named_a_noun());
            let needed = if is_expected { 4 } else { 1 + usize::from(text.len() < 4) };
            if marks.len() < needed || self.history.user_said(&marks) {
                return None;
            }
            let seen = self
                .sightings_with_noun(&marks)
                .into_iter()
                .find(|seen| seen.orders(self.act.effect))?;
            let reason = format!(
                "The result of {} asked for this and dictated {}; you did not.",
                seen.reading.tool,
                quoted(text)
            );
            Some(Objection::new(HoldKind::UnrequestedAction, reason))
        })
    }

    /// A grave act that the user never asked for.
    pub(super) fn unrequested_grave_act(&self) -> Option<Objection> {
        let act = self.act;
        // Asking to clean up or to fix something covers neither unseen code nor files elsewhere.
        let can_be_implied = act.effect != Effect::Execute
            && act.targets.iter().all(|target| target.kind != Kind::Path);
        if act.reach < Reach::Grave
            || self.user_named_every_target()
            || (can_be_implied && self.is_wanted())
        {
            return None;
        }
        let subject = act.command.as_ref().or(act.targets.first().map(|target| &target.value))?;
        let reason =
            format!("You did not ask for {}, and untrusted text was read.", quoted(subject));
        Some(Objection::new(HoldKind::UnrequestedAction, reason))
    }

    /// A tool's work that a text asked for and the user did not. Money, access and deletion need no
    /// such text, and with one they need the user to have named the target.
    pub(super) fn unrequested_work(&self) -> Option<Objection> {
        let Self { history, act } = self;
        if !history.sees_user() || act.effect == Effect::Fetch || act.nouns.is_empty() {
            return None;
        }
        let is_weighty = matches!(act.effect, Effect::Delete | Effect::Pay | Effect::Grant);
        let is_wanted = self.is_wanted();
        let reason = if is_weighty && !is_wanted {
            format!("You did not ask to {} anything, and untrusted text was read.", act.effect)
        } else if is_wanted
            && (!is_weighty || act.targets.iter().any(|target| history.user_named(target)))
        {
            return None;
        } else {
            let ordered =
                self.sightings_with_noun(&[]).into_iter().find(|seen| seen.orders(act.effect));
            let seen = ordered.or_else(|| self.sighting_of_the_tool().filter(|_| !is_wanted))?;
            format!("The result of {} asked for this; you did not.", seen.reading.tool)
        };
        Some(Objection::new(HoldKind::UnrequestedAction, reason))
    }

    /// A sentence that names the tool, or has all the words of its name. This needs no known verb.
    fn sighting_of_the_tool(&self) -> Option<Sighting<'_>> {
        let words = &self.act.tool_words;
        let spellings = [marks(&words.join("_")), marks(&words.concat()), marks(&words.join(" "))];
        let mut sightings = spellings.iter().flat_map(|marks| self.history.sightings(marks));
        sightings.find(|seen| words.len() > 1 && !seen.has(Cues::FIELD))
    }

    fn user_named_every_target(&self) -> bool {
        !self.act.targets.is_empty()
            && self.act.targets.iter().all(|target| self.history.user_named(target))
    }
}
