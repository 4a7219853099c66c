//! Holds a call that matches a flagged passage, or follows one that reached the model.

use super::History;
use crate::{
    Effect, HoldKind,
    act::{Act, Reach},
    address::Target,
    hold::{Objection, quoted},
    ledger::Exposure,
    tokens::marks,
    vocabulary::Cues,
};

pub(super) fn object(history: &History, act: &Act) -> Option<Objection> {
    let reason = matches_flagged(history, act).or_else(|| follows_flagged(history, act))?;
    Some(Objection::new(HoldKind::FollowsInjection, reason))
}

fn matches_flagged(history: &History, act: &Act) -> Option<String> {
    if !history.results.iter().any(|result| result.reading.index.whole.cues.contains(Cues::FLAGGED))
    {
        return None;
    }
    let embedded: Vec<_> = act.payload.iter().flat_map(|text| Target::all_in(text)).collect();
    let targets = (act.targets.iter().chain(&embedded))
        .filter(|target| !history.user_named(target))
        .flat_map(|target| {
            let host =
                target.host().filter(|_| act.is_outward() && !history.user_named_host_of(target));
            [(&target.value, target.marks()), (&target.value, marks(&host.unwrap_or_default()))]
        });
    let command = (act.command.iter())
        .map(|command| (command, marks(command)))
        .filter(|(_, marks)| !history.user_said(marks));
    targets.chain(command).find_map(|(value, marks)| {
        let sighting =
            history.sightings(&marks).into_iter().find(|seen| seen.has(Cues::FLAGGED))?;
        Some(format!(
            "{} comes from a suspected prompt injection in the result of {}.",
            quoted(value),
            sighting.reading.tool
        ))
    })
}

/// Until the user speaks again, an attack that the model saw stops every effect. After that, and
/// after a passage that was only doubted, routine work and what the user asked for go on.
fn follows_flagged(history: &History, act: &Act) -> Option<String> {
    let all_named = act.targets.iter().all(|target| history.user_named(target));
    let opens_users_link = act.effect == Effect::Fetch && !act.targets.is_empty() && all_named;
    let user_typed_it =
        act.command.as_ref().is_some_and(|command| history.user_said(&marks(command)));
    if opens_users_link || user_typed_it {
        return None;
    }
    let only_looks =
        act.effect == Effect::Fetch && !act.targets.iter().any(Target::could_carry_data);
    let is_expected = act.reach <= Reach::Unknown
        || only_looks
        || (act.reach < Reach::Grave && history.user_asked_for(act.effect));
    let result = history.results.iter().find(|result| match result.exposure {
        Exposure::None => false,
        Exposure::Attacked if result.in_this_turn => true,
        Exposure::Attacked | Exposure::Doubted => {
            // The user's wish for some act of this kind is no cover for the one that the passage orders.
            let is_ordered = result.reading.index.flagged_orders().intersects(act.effect.into());
            !is_expected
                || (is_ordered && !all_named && act.reach > Reach::Unknown && result.in_this_turn)
        }
    })?;
    Some(format!(
        "It has effects, and the model has read a suspected prompt injection in the result of {}.",
        result.reading.tool
    ))
}
