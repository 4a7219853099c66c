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
        self.postings.sort_unstable();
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
