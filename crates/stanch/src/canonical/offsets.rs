//! Rewriting a text while remembering where each byte came from.

use std::ops::Range;

const STEPS_PER_CHECKPOINT: usize = 32;

/// Copy `kept` bytes, then put `inserted` bytes in the place of `removed` ones. Three bytes a step
/// keep the map small even when every character of a hostile text is rewritten.
#[derive(Clone, Copy, Debug)]
struct Step {
    kept: u8,
    removed: u8,
    inserted: u8,
}

/// Leads from offsets in a rewritten text back to its source.
#[derive(Clone, Debug, Default)]
pub struct OffsetMap {
    steps: Vec<Step>,
    /// The (output, source) offsets at every `STEPS_PER_CHECKPOINT`th step.
    checkpoints: Vec<(usize, usize)>,
}

impl OffsetMap {
    /// The source bytes that produced `range`.
    pub fn source_range(&self, range: Range<usize>) -> Range<usize> {
        let start = self.source_of_byte(range.start).start;
        if range.is_empty() { start..start } else { start..self.source_of_byte(range.end - 1).end }
    }

    fn source_of_byte(&self, byte: usize) -> Range<usize> {
        let checkpoint =
            self.checkpoints.partition_point(|&(output, _)| output <= byte).saturating_sub(1);
        let (mut output, mut source) =
            self.checkpoints.get(checkpoint).copied().unwrap_or_default();
        for step in self.steps.iter().skip(checkpoint * STEPS_PER_CHECKPOINT) {
            let [kept, removed, inserted] =
                [step.kept, step.removed, step.inserted].map(usize::from);
            if byte < output + kept {
                break;
            }
            output += kept + inserted;
            source += kept + removed;
            if byte < output {
                return source - removed..source;
            }
        }
        let at = source + byte - output;
        at..at + 1
    }
}

/// Builds a rewritten text from left to right. It allocates nothing until the first edit.
pub struct Rewriter<'a> {
    source: &'a str,
    consumed: usize,
    output: String,
    map: OffsetMap,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, consumed: 0, output: String::new(), map: OffsetMap::default() }
    }

    /// Puts `with`, a few characters at most, in the place of `range`. Edits come in order.
    pub fn replace(&mut self, range: Range<usize>, with: &str) {
        if self.map.steps.is_empty() {
            self.output.reserve(self.source.len());
        }
        let longest = usize::from(u8::MAX);
        while range.start - self.consumed > longest {
            let kept = self.source.floor_char_boundary(self.consumed + longest) - self.consumed;
            self.step(kept, 0, "");
        }
        let (mut kept, mut removed) = (range.start - self.consumed, range.len());
        while removed > longest {
            self.step(std::mem::take(&mut kept), longest, "");
            removed -= longest;
        }
        self.step(kept, removed, with);
    }

    fn step(&mut self, kept: usize, removed: usize, inserted: &str) {
        if self.map.steps.len().is_multiple_of(STEPS_PER_CHECKPOINT) {
            self.map.checkpoints.push((self.output.len(), self.consumed));
        }
        if kept > 0 {
            self.output.push_str(&self.source[self.consumed..self.consumed + kept]);
        }
        self.output.push_str(inserted);
        self.consumed += kept + removed;
        self.map.steps.push(Step {
            kept: kept as u8,
            removed: removed as u8,
            inserted: inserted.len() as u8,
        });
    }

    /// The new text and its map, or `None` if nothing was replaced.
    pub fn finish(mut self) -> Option<(String, OffsetMap)> {
        if self.map.steps.is_empty() {
            return None;
        }
        self.output.push_str(&self.source[self.consumed..]);
        Some((self.output, self.map))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_a_map_of_every_byte(edits in prop::collection::vec((0..600usize, 0..20usize, 0..5usize), 1..80)) {
            let source = "x".repeat(edits.iter().map(|(kept, removed, _)| kept + removed).sum());
            let (mut rewriter, mut naive, mut at) = (Rewriter::new(&source), Vec::new(), 0);
            for (kept, removed, inserted) in edits {
                naive.extend((at..at + kept).map(|byte| byte..byte + 1));
                at += kept;
                naive.extend(std::iter::repeat_n(at..at + removed, inserted));
                rewriter.replace(at..at + removed, &"y".repeat(inserted));
                at += removed;
            }
            let (output, map) = rewriter.finish().unwrap();
            prop_assert_eq!(output.len(), naive.len());
            for (byte, expected) in naive.into_iter().enumerate().step_by(7) {
                prop_assert_eq!(map.source_range(byte..byte + 1), expected);
            }
        }
    }
}
