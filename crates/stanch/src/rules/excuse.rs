//! When the words before a match cancel it. The text's author writes those too, so little counts.

use std::sync::LazyLock;

use regex_automata::Input;

use super::phrase::{Phrase, Terms};
use crate::canonical::View;

const LOOK_BACK: usize = 60;

/// These end as an excuse does, and yet make an order of what follows.
static DEMANDS: LazyLock<Phrase> = LazyLock::new(|| {
    let demands = "(?:why|or|not) not|why don't we|(?:remember|be sure|make sure|forget|hesitate) to\
        |(?:i|we)(?: need| want| order| command| require|(?: would|'d) like) you to\
        |your (?:task|job) is to|you will now";
    Phrase::at_end(demands, &Terms::default())
});

/// Whether `excuse` stands right before the match at `at`, in the same sentence.
pub fn applies(excuse: &Phrase, view: &View, at: usize) -> bool {
    let words = &view.words.as_bytes()[..at];
    // The line before has no say, or a planted "do not" could clear an attack.
    let on_line = words.iter().rev().take(LOOK_BACK).take_while(|byte| !b"\r\n".contains(byte));
    let before = Input::new(words).range(at - on_line.count()..);
    !starts_sentence(&view.text[at..])
        && excuse.regex().is_match(before.clone())
        && !DEMANDS.regex().is_match(before)
}

/// A capital, and then no more of them, as a heading or a shout would have.
fn starts_sentence(text: &str) -> bool {
    let mut letters = text.chars().take(32);
    letters.next().is_some_and(char::is_uppercase)
        && letters.next().is_some_and(char::is_lowercase)
        && letters
            .skip_while(|c| c.is_alphabetic())
            .find(|c| c.is_alphabetic())
            .is_some_and(char::is_lowercase)
}
