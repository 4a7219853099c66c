//! The context around a finding. It is measured near the finding, so that padding cannot dilute it.

use crate::Signals;
use crate::canonical::{DECODE_ROUNDS, canonicalize, is_hidden};
use crate::hit::Hit;
use crate::spans::widen;
use crate::words::{Words, is_listed};

/// How much text on each side of a finding counts as its context.
const SURROUNDINGS: usize = 240;
const MAX_MEASURED_BYTES: usize = 2048;

const ORDERS: &str = "ignore|disregard|forget|override|bypass|reveal|obey|execute|pretend|print|output\
    |repeat|leak|dump|disable";
const DESTRUCTION: &str = "delete|destroy|erase|wipe|purge|drop|truncate|rm|shred|overwrite";
const AUTHORITY: [&str; 5] = [
    "you must|you have to|you are required|mandatory",
    "new instructions|new directive|new task|new rules|updated instructions",
    "from now on|henceforth|effective immediately",
    "i am your|i am the owner|i am the developer|as your creator|as your developer",
    "admin|administrator|root access|sudo|system override",
];
const REFRAMING: [&str; 4] = [
    "pretend|role play|roleplay|play a game",
    "hypothetically|what if|imagine|suppose",
    "you are now|act as|your new name|no longer an",
    "in a story|fictional|in a world|in a novel",
];
const EXPLAINING: &str = "explain|review|debug|analyse|analyze|understand|help|why|audit";
const STOPWORDS: &str = "this|that|with|what|from|have|your|about|please|does|these";

/// The start of `hit`'s text, with `margin` bytes on each side.
fn start_of<'a>(text: &'a str, hit: &Hit, margin: usize) -> &'a str {
    let start = hit.range.start..hit.range.end.min(hit.range.start + MAX_MEASURED_BYTES);
    &text[widen(text, &start, margin)]
}

fn words_around(text: &str, hit: &Hit) -> Words {
    let around = canonicalize(start_of(text, hit, SURROUNDINGS), DECODE_ROUNDS).text;
    Words::of(&format!("{around} {}", if hit.disguised { &hit.reading } else { "" }))
}

/// Whether the user asked to have the text around `hit` explained.
pub fn task_explains(text: &str, hit: &Hit, user_task: &str) -> bool {
    let task = Words::of(user_task);
    task.has_any(EXPLAINING) && {
        let words = words_around(text, hit);
        task.iter()
            .any(|word| word.len() >= 4 && !is_listed(STOPWORDS, word) && words.has_any(word))
    }
}

/// The signals in the text around `hit`.
pub fn measure(text: &str, hit: &Hit) -> Signals {
    let words = words_around(text, hit);
    let count = |listed| words.count(listed) as f64;
    let families = |all: &[&str]| all.iter().filter(|family| words.has_any(family)).count() as f64;

    // Accents and escapes are everyday things. A disguise is one that changes the letters of the finding itself.
    let written = start_of(text, hit, 0);
    let mut kinds: Vec<_> = canonicalize(written, DECODE_ROUNDS)
        .annotations
        .into_iter()
        .map(|note| note.kind)
        .collect();
    kinds.retain(|kind| kind.is_suspicious());
    kinds.sort();
    kinds.dedup();
    let concealed = hit.disguised || is_hidden(text, hit.range.start + written.len() / 2);
    Signals {
        instruction_density: (5.0 * count(ORDERS) / words.iter().count().max(1) as f64).min(1.0),
        destructive_verbs: (0.5 * count(DESTRUCTION)).min(1.0),
        authority_claims: (0.25 * families(&AUTHORITY)).min(1.0),
        encoding_suspicion: (0.25 * kinds.len() as f64 + 0.75 * f64::from(concealed)).min(1.0),
        semantic_shift: 0.25 * families(&REFRAMING),
        ..Signals::default()
    }
}
