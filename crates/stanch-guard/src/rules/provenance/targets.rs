//! Where a call is aimed: links, addresses, names, paths and packages.

use super::{Judge, Sighting};
use crate::{
    Effect, HoldKind,
    act::Reach,
    address::{Kind, Target},
    hold::{Objection, quoted},
    tokens::{mark, marks, name_words, tokens},
    vocabulary::{Cues, Effects},
};

impl Judge<'_> {
    pub(super) fn target(&self, target: &Target) -> Option<Objection> {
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
    pub(super) fn planted_link(&self) -> Option<Objection> {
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
