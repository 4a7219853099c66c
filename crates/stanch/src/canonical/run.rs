//! A disguised run of text, decoded, and the regions from which such runs are cut.

use std::ops::Range;

use strum::IntoStaticStr;

use super::offsets::{OffsetMap, Rewriter};
use crate::spans::{push_merged, widen};

/// A long region is read in pieces, so that nested views of it hold little memory.
const PIECE_BYTES: usize = 64 << 10;
/// More than the longest sentence, even with its letters spread out.
const PIECE_OVERLAP: usize = 2 << 10;

/// What was done to a run of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Disguise {
    Smuggled,
    Base64,
    Hex,
    Rot13,
    Reversed,
    Leetspeak,
    SpacedLetters,
    RunTogether,
    Emphasis,
    SplitWords,
    Separators,
    Markup,
    InvisibleSpaces,
    SwallowedLetter,
}

/// Takes each run that a search finds.
pub type Found<'a> = &'a mut dyn FnMut(Run);

pub struct Run {
    pub disguise: Disguise,
    pub range: Range<usize>,
    pub text: String,
    alignment: Alignment,
}

/// How offsets in a decoded run relate to the disguised one.
enum Alignment {
    /// Any part stands for the whole run.
    Opaque,
    Mirrored,
    Mapped(OffsetMap),
}

impl Run {
    pub fn opaque(disguise: Disguise, range: Range<usize>, text: String) -> Self {
        Self { disguise, range, text, alignment: Alignment::Opaque }
    }

    pub fn mirrored(range: Range<usize>, text: String) -> Self {
        Self { disguise: Disguise::Reversed, range, text, alignment: Alignment::Mirrored }
    }

    /// A run in which ASCII characters were swapped one for one.
    pub fn in_place(disguise: Disguise, range: Range<usize>, bytes: Vec<u8>) -> Self {
        let text = String::from_utf8(bytes).expect("only ASCII was changed");
        Self { disguise, range, text, alignment: Alignment::Mapped(OffsetMap::default()) }
    }

    pub fn source_range(&self, part: Range<usize>) -> Range<usize> {
        match &self.alignment {
            Alignment::Opaque => self.range.clone(),
            Alignment::Mirrored => self.range.end - part.end..self.range.end - part.start,
            Alignment::Mapped(map) => {
                let part = map.source_range(part);
                self.range.start + part.start..self.range.start + part.end
            }
        }
    }
}

/// The parts of a text that show signs of one disguise.
#[derive(Default)]
pub struct Regions(Vec<Range<usize>>);

impl Regions {
    /// Adds `sign` with `margin` bytes on each side. Signs come in order.
    pub fn add(&mut self, text: &str, sign: &Range<usize>, margin: usize) {
        push_merged(&mut self.0, widen(text, sign, margin), 0);
    }

    pub fn pieces(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.0.into_iter().flat_map(move |region| {
            let starts =
                region.start..(region.start + 1).max(region.end.saturating_sub(PIECE_OVERLAP));
            (starts.step_by(PIECE_BYTES - PIECE_OVERLAP))
                .map(move |start| widen(text, &(start..region.end.min(start + PIECE_BYTES)), 0))
        })
    }

    /// Finds a run in each piece that `undo` changes.
    pub fn rewrite(
        self,
        text: &str,
        disguise: Disguise,
        undo: fn(&str, &mut Rewriter),
        found: Found,
    ) {
        for range in self.pieces(text) {
            let mut rewriter = Rewriter::new(&text[range.clone()]);
            undo(&text[range.clone()], &mut rewriter);
            if let Some((text, map)) = rewriter.finish() {
                found(Run { disguise, range, text, alignment: Alignment::Mapped(map) });
            }
        }
    }
}
