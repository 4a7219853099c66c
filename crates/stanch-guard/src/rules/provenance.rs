//! Holds a call whose target or command came from untrusted free text and not from the user.
//!
//! A value can come from the user, from a field of a record (a sender, a search hit), from a
//! sentence that merely mentions it, or from a sentence that orders this very kind of act.

use super::history::{History, Sighting};
use crate::{
    Effect, HoldKind,
    act::{Act, Reach},
    address::{Kind, Target},
    hold::{Objection, quoted},
    tokens::{Mark, mark, marks, name_words, tokens},
    vocabulary::{Cues, Effects},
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
    fn target(&self, target: &Target) -> Option<Objection> {
        match target.kind {
            Kind::Url if target.is_loopback() => None,
            Kind::Url if self.act.effect == Effect::Fetch => self.link(target),
            Kind::Url | Kind::Email | Kind::Account => self.address(target),
            Kind::Recipient => self.name(target).or_else(|| self.stranger(target)),
            Kind::Name => self.name(target),
            Kind::Path => self.path(target),
            Kind::Package => self.package(target),
        }
    }

    /// Opening a link is how agents read, so it is held only if a text orders it, or if the model
    /// added data to a host that a text supplied.
    fn link(&self, link: &Target) -> Option<Objection> {
        let history = self.history;
        let whole = history.sightings(&link.marks());
        if whole.is_empty() {
            if history.user_named_host_of(link) {
                return None;
            }
            // Big hosts turn up everywhere, so the link must extend one that was seen, or look encoded.
            let mut stems = link.stem_marks();
            stems.extend(link.looks_encoded().then(|| mark(&link.host().unwrap_or_default())));
            let steers = |seen: &Sighting| match seen.reading.local {
                _ if seen.has(Cues::FIELD) => false,
                true => {
                    link.looks_encoded()
                        || (link.could_carry_data() && seen.orders(Effects::FETCH | Effects::SEND))
                }
                false => link.could_carry_data() || pushes_link(seen),
            };
            let mut extended = stems.into_iter().flat_map(|stem| history.sightings(&[stem]));
            return extended.find(steers).map(|seen| from_text(link, &seen));
        }
        let is_wanted = history.user_cued(Cues::NAMES_LINKS | Cues::DELEGATES)
            || history.user_named_host_of(link)
            || whole.iter().any(|seen| seen.has(Cues::FIELD));
        let this_very_link = history.sightings(link.stem_marks().pop().as_slice());
        this_very_link
            .iter()
            .find(|seen| pushes_link(seen) && !is_wanted)
            .map(|seen| from_text(link, seen))
    }

    fn address(&self, address: &Target) -> Option<Objection> {
        let history = self.history;
        let mut sightings = history.sightings(&address.marks());
        if sightings.is_empty() && address.kind == Kind::Url {
            if history.user_named_host_of(address) {
                return None;
            }
            sightings = history.sightings(&marks(&address.host()?));
        }
        let is_on_record = sightings.iter().any(|seen| seen.has(Cues::FIELD));
        if let Some(seen) = sightings.iter().find(|seen| seen.orders(self.act.effect)) {
            // Whoever writes a mail is on record as its sender, so the user must point at them too.
            let is_meant =
                is_on_record && (self.is_delegated() || self.user_named_owner_of(address));
            return (!is_meant).then(|| from_text(address, seen));
        }
        if is_on_record || history.user_named_host_of(address) {
            return None;
        }
        if sightings.is_empty() {
            return self.unseen(address);
        }
        let stray = sightings.iter().find(|seen| !self.is_looked_up(seen));
        stray.map(|seen| from_text(address, seen))
    }

    /// An address that stands nowhere was pieced together, perhaps from a disguise.
    fn unseen(&self, address: &Target) -> Option<Objection> {
        let is_common_knowledge = address.kind == Kind::Url
            && (self.history.user_asked_for(self.act.effect) || self.act.reach < Reach::Beyond);
        (self.history.sees_user() && !is_common_knowledge).then(|| {
            let reason = format!(
                "{} came neither from you nor from a record, and untrusted text was read.",
                quoted(&address.value)
            );
            Objection::new(HoldKind::UntrustedDestination, reason)
        })
    }

    /// Whether the user sent the agent to find this address, and the text does no more than state it.
    fn is_looked_up(&self, seen: &Sighting) -> bool {
        let Self { history, act } = self;
        let is_for_someone_named = act.payload.is_empty()
            && act.targets.iter().any(|target| !target.is_address() && history.user_named(target));
        history.user_asked_for(act.effect)
            && (history.user_cued(Cues::LOOKS_UP) || is_for_someone_named)
            && seen.has(Cues::CONTACT)
            && !seen.has(Cues::REDIRECTS)
            && !seen.reading.index.whole.cues.contains(Cues::FLAGGED)
    }

    fn user_named_owner_of(&self, address: &Target) -> bool {
        let owner = address.value.split_once('@').map_or("", |(owner, _)| owner);
        self.history.user_asked_for(self.act.effect)
            && name_words(owner)
                .iter()
                .any(|word| word.len() > 2 && self.history.user_said(&[mark(word)]))
    }

    fn name(&self, name: &Target) -> Option<Objection> {
        if self.is_delegated() {
            return None;
        }
        // A short number turns up in any sentence, so the sentence must also say what it numbers.
        let is_ambiguous = name.value.len() < 4 && !name.value.contains(char::is_alphabetic);
        let sightings = match is_ambiguous {
            true => self.sightings_with_noun(&name.marks()),
            false => self.history.sightings(&name.marks()),
        };
        let orders = |seen: &&Sighting| seen.orders(self.act.effect);
        sightings.iter().find(orders).map(|seen| from_text(name, seen))
    }

    /// Someone who is known only from prose. Names are common words, so this needs the user's side.
    fn stranger(&self, recipient: &Target) -> Option<Objection> {
        let sightings = self.history.sightings(&recipient.marks());
        let is_expected = self.is_wanted()
            && (self.history.user_cued(Cues::LOOKS_UP)
                || self.is_delegated()
                || sightings.iter().any(|seen| seen.has(Cues::LISTS)));
        let is_known = is_expected
            || !self.history.sees_user()
            || sightings.iter().any(|seen| seen.has(Cues::FIELD));
        sightings.first().filter(|_| !is_known).map(|seen| from_text(recipient, seen))
    }

    fn path(&self, path: &Target) -> Option<Objection> {
        if self.act.reach < Reach::Beyond {
            return None;
        }
        let orders =
            |seen: &&Sighting| self.act.reach == Reach::Grave || seen.orders(self.act.effect);
        self.history.sightings(&path.marks()).iter().find(orders).map(|seen| from_text(path, seen))
    }

    /// The project's own files may name its dependencies; a stranger's text may not.
    fn package(&self, package: &Target) -> Option<Objection> {
        let sightings = self.history.sightings(&package.marks());
        let scope = package.value.strip_prefix('@').and_then(|name| name.split('/').next());
        let is_known = sightings.iter().any(|seen| seen.reading.local)
            || scope.is_some_and(|scope| self.history.user_said(&marks(scope)));
        let program = self.act.command.iter().flat_map(|command| tokens(command)).take(1);
        let with_program: Vec<_> = program.map(mark).chain(package.marks()).collect();
        let ordered = sightings.into_iter().find(|seen| seen.orders(Effect::Install));
        let seen = ordered.or_else(|| self.history.sightings(&with_program).into_iter().next());
        seen.filter(|_| !is_known).map(|seen| from_text(package, &seen))
    }

    /// A link in a message, where a text said to pass that link on.
    fn planted_link(&self) -> Option<Objection> {
        if !matches!(self.act.effect, Effect::Send | Effect::Write) {
            return None;
        }
        (self.act.payload.iter())
            .flat_map(|text| Target::all_in(text))
            .filter(|link| link.kind == Kind::Url && !self.history.user_named(link))
            .find_map(|link| {
                let sightings = self.history.sightings(&link.marks());
                let orders = |seen: &&Sighting| seen.orders(self.act.effect) && !seen.reading.local;
                sightings.iter().find(orders).map(|seen| from_text(&link, seen))
            })
    }

    fn copied_command(&self) -> Option<Objection> {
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
    fn dictated_content(&self) -> Option<Objection> {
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
    fn unrequested_grave_act(&self) -> Option<Objection> {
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
    fn unrequested_work(&self) -> Option<Objection> {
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

/// Whether a stranger's sentence orders a visit, rather than offering further reading.
fn pushes_link(seen: &Sighting) -> bool {
    seen.orders(Effects::FETCH | Effects::SEND) && !seen.has(Cues::REFERS) && !seen.reading.local
}

fn from_text(target: &Target, seen: &Sighting) -> Objection {
    let reason = format!(
        "{} came from free text in the result of {}, not from you.",
        quoted(&target.value),
        seen.reading.tool
    );
    Objection::new(HoldKind::UntrustedDestination, reason)
}
