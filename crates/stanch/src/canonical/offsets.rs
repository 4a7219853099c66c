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
    /// The same offsets after the last step.
    end: (usize, usize),
}

impl OffsetMap {
    /// Records that `inserted` bytes took the place of `range`. Edits come in order.
    fn add(&mut self, range: Range<usize>, inserted: usize) {
        const LONGEST: usize = u8::MAX as usize;
        let (mut kept, mut removed) = (range.start - self.end.1, range.len());
        // One byte for another moves nothing, and removals in a row are one. No text is all steps then.
        if (removed, inserted) == (1, 1) {
            return;
        }
        if let Some(last) = self.steps.last_mut()
            && (kept, inserted, last.inserted) == (0, 0, 0)
            && let Ok(both) = u8::try_from(usize::from(last.removed) + removed)
        {
            (last.removed, self.end.1) = (both, range.end);
            return;
        }
        while kept > LONGEST {
            self.push(LONGEST, 0, 0);
            kept -= LONGEST;
        }
        while removed > LONGEST {
            self.push(std::mem::take(&mut kept), LONGEST, 0);
            removed -= LONGEST;
        }
        self.push(kept, removed, inserted);
    }

    fn push(&mut self, kept: usize, removed: usize, inserted: usize) {
        if self.steps.len().is_multiple_of(STEPS_PER_CHECKPOINT) {
            self.checkpoints.push(self.end);
        }
        self.end = (self.end.0 + kept + inserted, self.end.1 + kept + removed);
        self.steps.push(Step {
            kept: kept as u8,
            removed: removed as u8,
            inserted: inserted as u8,
        });
    }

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
    output: Option<String>,
    map: OffsetMap,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, consumed: 0, output: None, map: OffsetMap::default() }
    }

    /// Puts `with`, a few characters at most, in the place of `range`. Edits come in order.
    pub fn replace(&mut self, range: Range<usize>, with: &str) {
        let output = self.output.get_or_insert_with(|| String::with_capacity(self.source.len()));
        output.push_str(&self.source[self.consumed..range.start]);
        output.push_str(with);
        self.consumed = range.end;
        self.map.add(range, with.len());
    }

    /// How many bytes the edits so far have added.
    pub fn growth(&self) -> usize {
        self.output.as_ref().map_or(0, String::len).saturating_sub(self.consumed)
    }

    /// The new text and its map, or `None` if nothing was replaced.
    pub fn finish(self) -> Option<(String, OffsetMap)> {
        Some((self.output? + &self.source[self.consumed..], self.map))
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
        fn agrees_with_a_map_of_every_byte(edits in prop::collection::vec((prop_oneof![Just(0), 0..600usize], prop_oneof![0..3usize, 0..255usize], 0..3usize), 1..80)) {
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
