//! Adding up nearby cues for one disguise.

use std::ops::Range;

use super::words::Word;
use crate::canonical::dictionary::WordKey;
use crate::canonical::run::Regions;

/// How far from a cue the same disguise is assumed to go on.
pub const MARGIN: usize = 160;
/// Words further apart than this do not add up.
pub const WORD_GAP: usize = 64;
/// The weight of cues that chance does not reach: one long word, or a few short ones.
pub const ENOUGH: usize = 6;

#[derive(Default)]
pub struct Cues {
    cluster: Range<usize>,
    weight: usize,
    last: WordKey,
    pub regions: Regions,
}

impl Cues {
    /// Adds `word`, which joins the cues before it if at most `gap` bytes lie between.
    pub fn add(&mut self, text: &str, word: &Word, weight: usize, gap: usize) {
        if self.cluster.is_empty() || word.start > self.cluster.end + gap {
            (self.cluster.start, self.weight, self.last) = (word.start, 0, WordKey::default());
        }
        // One odd word, however often it comes, is a name or an abbreviation.
        self.weight += if word.key == self.last { 0 } else { weight };
        (self.cluster.end, self.last) = (word.end, word.key);
        if self.weight >= ENOUGH {
            self.regions.add(text, &self.cluster, MARGIN);
        }
    }
}
