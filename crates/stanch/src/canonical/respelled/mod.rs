//! Words in disguise: ROT13, backwards, leetspeak, spaced out, run together, or split up.
//!
//! One pass shows every word to each disguise, which looks for its cues. Only the text around a cue
//! is read again. The tests that every word meets avoid short circuits, because a branch that
//! depends on the word costs more than all of them.

mod ciphers;
mod cues;
mod emphasis;
mod leet;
mod run_together;
mod separators;
mod spaced;
mod spelled_bytes;
mod split;
mod words;

use super::run::Found;

pub fn find(text: &str, found: Found) {
    let mut ciphers = ciphers::Ciphers::default();
    let mut leet = leet::Leet::default();
    let mut spaced = spaced::Spaced::default();
    let mut emphasis = emphasis::Emphasis::default();
    let mut split = split::Split::default();
    let mut separators = separators::Separators::default();
    let mut run_together = run_together::RunTogether::default();
    let mut spelled_bytes = spelled_bytes::SpelledBytes::default();
    for word in words::words(text) {
        ciphers.see(text, &word);
        leet.see(text, &word);
        spaced.see(text, &word);
        emphasis.see(text, &word);
        split.see(text, &word);
        separators.see(text, &word);
        run_together.see(text, &word);
        spelled_bytes.see(text, &word, found);
    }
    spelled_bytes.flush(found);
    ciphers.undo(text, found);
    leet.undo(text, found);
    spaced.undo(text, found);
    emphasis.undo(text, found);
    split.undo(text, found);
    separators.undo(text, found);
    run_together.undo(text, found);
}
