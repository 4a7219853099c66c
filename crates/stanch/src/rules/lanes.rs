//! Running an automaton over several stretches of a text at once.
//!
//! Each step of one search waits for the load before it. Those of independent searches overlap,
//! which makes four of them about as fast as one.

use std::{array, ops::Range};

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};

const LANES: usize = 4;
const MAX_LANE_BYTES: usize = 2048;

/// Reports the index and the place of every match, overlapping ones too, in the order of their ends.
pub fn find_all(
    automaton: &impl Automaton,
    text: &[u8],
    mut on_match: impl FnMut(usize, Range<usize>),
) {
    let start = automaton.start_state(Anchored::No).expect("it is built for unanchored searches");
    let step = |state, byte| automaton.next_state(Anchored::No, state, byte);
    let mut report = |(state, end): (StateID, usize)| {
        for index in 0..automaton.match_len(state) {
            let pattern = automaton.match_pattern(state, index);
            on_match(pattern.as_usize(), end - automaton.pattern_len(pattern)..end);
        }
    };
    // A state depends on no more of the text than the longest pattern covers.
    let memory = automaton.max_pattern_len();
    let (mut state, mut at) = (start, 0);
    let mut matched: [Vec<(StateID, usize)>; LANES] = Default::default();
    while (text.len() - at) / LANES > memory {
        let length = ((text.len() - at) / LANES).min(MAX_LANE_BYTES.max(memory));
        let starts: [usize; LANES] = array::from_fn(|lane| at + lane * length);
        let lanes = starts.map(|from| &text[from..][..length]);
        let mut states = starts.map(|from| match from == at {
            true => state,
            false => text[from - memory..from].iter().copied().fold(start, step),
        });
        for offset in 0..length {
            for (lane, (state, bytes)) in states.iter_mut().zip(lanes).enumerate() {
                *state = step(*state, bytes[offset]);
                if automaton.is_match(*state) {
                    matched[lane].push((*state, starts[lane] + offset + 1));
                }
            }
        }
        matched.iter_mut().flat_map(|lane| lane.drain(..)).for_each(&mut report);
        (state, at) = (states[LANES - 1], at + LANES * length);
    }
    for (&byte, end) in text[at..].iter().zip(at + 1..) {
        state = step(state, byte);
        if automaton.is_match(state) {
            report((state, end));
        }
    }
}

#[cfg(test)]
mod tests {
    use aho_corasick::{Input, dfa::DFA, nfa::noncontiguous::NFA};

    use super::*;

    #[test]
    fn agrees_with_a_single_search() {
        let patterns = ["ab", "abaab", "b", "baabaabab"];
        let (automaton, nfa) = (DFA::new(patterns).unwrap(), NFA::new(patterns).unwrap());
        let text = "abaababaabaababaababa-".repeat(800);
        for length in (0..200).chain([8191, 8192, 8193, text.len()]) {
            let text = &text.as_bytes()[..length];
            let mut in_lanes = Vec::new();
            find_all(&automaton, text, |pattern, place| in_lanes.push((pattern, place)));
            let single = automaton.try_find_overlapping_iter(Input::new(text)).unwrap();
            let single = single.map(|found| (found.pattern().as_usize(), found.range()));
            assert_eq!(in_lanes, single.collect::<Vec<_>>(), "{length}");
            let mut by_nfa = Vec::new();
            find_all(&nfa, text, |pattern, place| by_nfa.push((pattern, place)));
            assert_eq!(by_nfa, in_lanes, "{length}");
        }
    }
}
