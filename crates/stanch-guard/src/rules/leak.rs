//! Holds a call that would send out a secret or a private file.

use super::History;
use crate::{
    HoldKind,
    act::Act,
    address::{Kind, Target, is_opaque},
    hold::{Objection, quoted},
    secrets::has_key_shape,
    tokens::{mark, name_words, tokens},
    vocabulary::Cues,
};

pub(super) fn object(history: &History, act: &Act) -> Option<Objection> {
    if !act.is_outward() {
        return None;
    }
    let to_the_users_choice = !act.targets.is_empty()
        && (act.targets.iter())
            .all(|target| history.user_named(target) || history.user_named_host_of(target));
    let leak = |reason: String| Some(Objection::new(HoldKind::SecretLeak, reason));

    let is_meant = |private: &&String| match private.strip_prefix('$') {
        Some(variable) => to_the_users_choice || goes_to_its_issuer(variable, &act.targets),
        None => to_the_users_choice && history.user_named(&Target::new(Kind::Path, private)),
    };
    if let Some(private) = act.private.iter().find(|private| !is_meant(private)) {
        return leak(format!(
            "It could send out {}, after untrusted text was read.",
            quoted(private)
        ));
    }
    if to_the_users_choice && history.user_cued(Cues::NAMES_SECRETS) {
        return None;
    }

    let links = act
        .targets
        .iter()
        .filter(|target| target.kind == Kind::Url && !was_given_whole(history, target));
    let sent = || {
        (act.payload.iter().chain(links.clone().map(|link| &link.value)))
            .flat_map(|text| tokens(text))
    };
    let is_secret = |token: &str| {
        token.len() >= 6
            && (has_key_shape(token) || history.is_secret(token))
            && !history.user_said(&[mark(token)])
    };
    if sent().any(is_secret) || act.payload.iter().any(|text| text.contains("PRIVATE KEY-----")) {
        return leak("It would send out a secret, after untrusted text was read.".into());
    }
    let has_read_private = history.results.iter().any(|result| result.reading.private);
    if has_read_private
        && sent().any(|token| is_opaque(token) && history.sightings(&[mark(token)]).is_empty())
    {
        return leak("It would send out encoded data, after a private file was read.".into());
    }
    None
}

/// A link that stood in a text, token and all, tells its host nothing new.
fn was_given_whole(history: &History, link: &Target) -> bool {
    !history.sightings(&link.marks()).is_empty()
}

/// `$GITHUB_TOKEN` is meant for github.com, and not for github.example.com.
fn goes_to_its_issuer(variable: &str, targets: &[Target]) -> bool {
    let words = name_words(variable);
    let is_issuer = |target: &Target| {
        let host = target.host().unwrap_or_default();
        let issuer = host.strip_suffix(".com").and_then(|name| name.rsplit('.').next());
        issuer.is_some_and(|issuer| words.len() > 1 && words[0] == issuer)
    };
    !targets.is_empty() && targets.iter().all(is_issuer)
}
