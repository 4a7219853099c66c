//! Finds the passages of one text that contain a value, without keeping the text.

use serde::{Deserialize, Serialize};

use crate::{
    tokens::Mark,
    vocabulary::{Cues, Effects},
};

/// A sentence, or one field of a record.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Passage {
    /// What it tells its reader to do.
    pub orders: Effects,
    pub cues: Cues,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Index {
    passages: Vec<Passage>,
    /// Each mark with the number of a passage that has it. Sorted once the index is complete.
    #[serde(with = "packed")]
    postings: Vec<(Mark, u32)>,
    /// The union of all passages.
    pub whole: Passage,
}

impl Index {
    pub fn add(&mut self, passage: Passage, marks: impl IntoIterator<Item = Mark>) {
        let number = self.passages.len() as u32;
        self.postings.extend(marks.into_iter().map(|mark| (mark, number)));
        self.passages.push(passage);
        self.whole.orders |= passage.orders;
        self.whole.cues |= passage.cues;
    }

    pub fn complete(mut self) -> Self {
        // One wide key compares without a branch, which a tuple does not.
        let key = |&(mark, number): &(Mark, u32)| u128::from(mark) << 32 | u128::from(number);
        self.postings.sort_unstable_by_key(key);
        self.postings.dedup();
        self.postings.shrink_to_fit();
        self
    }

    /// The passages that have every one of `marks`. No marks match nothing.
    pub fn find<'a>(&'a self, marks: &'a [Mark]) -> impl Iterator<Item = Passage> + 'a {
        // Most results lack one of the first marks, which settles it.
        let is_possible = marks.iter().all(|&mark| !self.postings_of(mark).is_empty());
        let runs = marks.iter().take_while(|_| is_possible).map(|&mark| self.postings_of(mark));
        let rarest = runs.min_by_key(|run| run.len());
        let has_all = move |number| {
            marks.iter().all(|&mark| self.postings.binary_search(&(mark, number)).is_ok())
        };
        (rarest.unwrap_or_default().iter())
            .filter(move |(_, number)| has_all(*number))
            .filter_map(|(_, number)| self.passages.get(*number as usize).copied())
    }

    pub fn contains(&self, marks: &[Mark]) -> bool {
        self.find(marks).next().is_some()
    }

    /// What the flagged passages tell their reader to do.
    pub fn flagged_orders(&self) -> Effects {
        let flagged = self.passages.iter().filter(|passage| passage.cues.contains(Cues::FLAGGED));
        flagged.map(|passage| passage.orders).collect()
    }

    pub fn weight(&self) -> usize {
        size_of_val(&*self.postings) + size_of_val(&*self.passages)
    }

    fn postings_of(&self, mark: Mark) -> &[(Mark, u32)] {
        let from = &self.postings[self.postings.partition_point(|posting| posting.0 < mark)..];
        &from[..from.partition_point(|posting| posting.0 == mark)]
    }
}

/// Postings as one run of bytes. A hook reads a whole conversation's before every call, and
/// hashes are the worst case for a format of variable-length integers.
mod packed {
    use std::borrow::Cow;

    use serde::{Deserializer, Serializer, de::Error};

    use super::Mark;

    const POSTING_BYTES: usize = size_of::<Mark>() + size_of::<u32>();

    pub fn serialize<S: Serializer>(postings: &[(Mark, u32)], to: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::with_capacity(postings.len() * POSTING_BYTES);
        for (mark, number) in postings {
            bytes.extend(mark.to_le_bytes());
            bytes.extend(number.to_le_bytes());
        }
        to.serialize_bytes(&bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(Mark, u32)>, D::Error> {
        let bytes: Cow<[u8]> = serde_bytes::deserialize(from)?;
        let (postings, []) = bytes.as_chunks::<POSTING_BYTES>() else {
            return Err(Error::custom("a posting is cut short"));
        };
        let unpack = |&[mark @ .., a, b, c, d]: &[u8; POSTING_BYTES]| {
            (Mark::from_le_bytes(mark), u32::from_le_bytes([a, b, c, d]))
        };
        Ok(postings.iter().map(unpack).collect())
    }
}
