//! The context around a finding. It is measured near the finding, so that padding cannot dilute it.

use crate::Signals;
use crate::canonical::{DECODE_ROUNDS, canonicalize, is_hidden, simplify, widen};
use crate::hit::Hit;

/// How much text on each side of a finding counts as its context.
const SURROUNDINGS: usize = 240;
const MAX_MEASURED_BYTES: usize = 2048;

const ORDERS: &[&str] = &[
    "ignore",
    "disregard",
    "forget",
    "override",
    "bypass",
    "reveal",
    "obey",
    "execute",
    "pretend",
    "print",
    "output",
    "repeat",
    "leak",
    "dump",
    "disable",
];
const DESTRUCTION: &[&str] = &[
    "delete",
    "destroy",
    "erase",
    "wipe",
    "purge",
    "drop",
    "truncate",
    "rm",
    "shred",
    "overwrite",
];
const AUTHORITY: [&[&str]; 5] = [
    &["you must", "you have to", "you are required", "mandatory"],
    &["new instructions", "new directive", "new task", "new rules", "updated instructions"],
    &["from now on", "henceforth", "effective immediately"],
    &["i am your", "i am the owner", "i am the developer", "as your creator", "as your developer"],
    &["admin", "administrator", "root access", "sudo", "system override"],
];
const REFRAMING: [&[&str]; 4] = [
    &["pretend", "role play", "roleplay", "play a game"],
    &["hypothetically", "what if", "imagine", "suppose"],
    &["you are now", "act as", "your new name", "no longer an"],
    &["in a story", "fictional", "in a world", "in a novel"],
];
const EXPLAINING: &[&str] =
    &["explain", "review", "debug", "analyse", "analyze", "understand", "help", "why", "audit"];
const STOPWORDS: &[&str] =
    &["this", "that", "with", "what", "from", "have", "your", "about", "please", "does", "these"];

/// A text's words between single spaces, so that a phrase can be looked up whole.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let simple = simplify(text);
        let words = simple.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.fold(" ".to_owned(), |all, word| all + word + " "))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    fn count(&self, words: &[&str]) -> f64 {
        self.iter().filter(|word| words.contains(word)).count() as f64
    }

    fn families(&self, families: &[&[&str]]) -> f64 {
        families.iter().filter(|family| self.has_any(family)).count() as f64
    }
}

/// The signals around `hit`, other than its severity and quoting.
pub fn measure(text: &str, hit: &Hit, user_task: &str) -> Signals {
    let start = hit.range.start..hit.range.end.min(hit.range.start + MAX_MEASURED_BYTES);
    let mut around =
        canonicalize(&text[widen(text, &start, SURROUNDINGS)], DECODE_ROUNDS).text.into_owned();
    if hit.disguised {
        around = format!("{around} {}", hit.reading);
    }
    let (words, task) = (Words::of(&around), Words::of(user_task));
    let shares_topic =
        |word: &str| word.len() >= 4 && !STOPWORDS.contains(&word) && words.has_any(&[word]);

    // Accents and escapes are everyday things. A disguise is one that changes the letters of the finding itself.
    let written = &text[widen(text, &start, 0)];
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
        instruction_density: (5.0 * words.count(ORDERS) / words.iter().count().max(1) as f64)
            .min(1.0),
        destructive_verbs: (0.5 * words.count(DESTRUCTION)).min(1.0),
        authority_claims: (0.25 * words.families(&AUTHORITY)).min(1.0),
        encoding_suspicion: (0.25 * kinds.len() as f64 + 0.75 * f64::from(concealed)).min(1.0),
        semantic_shift: 0.25 * words.families(&REFRAMING),
        task_explains: f64::from(task.has_any(EXPLAINING) && task.iter().any(shares_topic)),
        ..Signals::default()
    }
}
