//! Every reading of a text: the main view, then each disguised run, nested to a bounded depth.

use std::ops::Range;

use super::fold::Invisible;
use super::run::{Disguise, Regions, Run};
use super::{Canonical, DECODE_ROUNDS, Notes, encoded, markup, respelled, simplify, swallowed};
use crate::spans::push_merged;

/// How many disguises may be wrapped around one another.
const MAX_DEPTH: usize = 5;
/// All views together may be this many times the input, plus `SPARE_BYTES`.
const MAX_EXPANSION: usize = 6;
const SPARE_BYTES: usize = 64 << 10;

impl Disguise {
    /// An encoding can be applied twice. Undoing a respelling twice would only go in circles.
    fn is_encoding(self) -> bool {
        matches!(self, Self::Smuggled | Self::Base64 | Self::Hex)
    }
}

/// One reading of the scanned text, or of a part of it.
pub struct View<'a> {
    /// Canonical, with letter case and white space kept.
    pub text: &'a str,
    /// `text` after [`simplify`], at the same offsets.
    pub words: &'a str,
    /// The disguises that were undone to get here, outermost first. Empty for the main view.
    pub disguises: &'a [Disguise],
    locate: Locate<'a>,
}

type Locate<'a> = &'a dyn Fn(Range<usize>) -> Range<usize>;

impl View<'_> {
    /// Whether this reading undoes something that was done to hide it. Inline markup is everyday.
    pub fn is_disguised(&self) -> bool {
        self.disguises.iter().any(|&disguise| disguise != Disguise::Markup)
    }

    /// The bytes of the scanned text behind `range` of this view.
    pub fn original_range(&self, range: Range<usize>) -> Range<usize> {
        (self.locate)(range)
    }
}

/// What the walk over the views met, in bytes of the scanned text.
#[derive(Debug, Default)]
pub struct Survey {
    /// The places that were nested too deep to read.
    pub truncated: Vec<Range<usize>>,
    /// Texts spelled in invisible characters.
    pub smuggled: Vec<(Range<usize>, String)>,
}

/// Calls `visit` with each view of `text`, the main one first.
pub fn visit_views(text: &str, visit: &mut dyn FnMut(&View)) -> Survey {
    let budget = MAX_EXPANSION * text.len() + SPARE_BYTES;
    let mut walk = Walk { visit, budget, disguises: Vec::new(), survey: Survey::default() };
    walk.read(text, &|range| range);
    walk.survey
}

struct Walk<'a> {
    visit: &'a mut dyn FnMut(&View),
    budget: usize,
    disguises: Vec<Disguise>,
    survey: Survey,
}

impl Walk<'_> {
    fn read(&mut self, raw: &str, locate_raw: Locate) {
        let as_spaces = self.disguises.last() == Some(&Disguise::InvisibleSpaces);
        let invisible = if as_spaces { Invisible::Spaces } else { Invisible::Dropped };
        let mut canonical = Canonical::new(raw, DECODE_ROUNDS, invisible, Notes::keeping(0));
        let smuggled = std::mem::take(&mut canonical.smuggled);
        let mut joints = std::mem::take(&mut canonical.invisible_joints);
        let (text, locate) =
            (&*canonical.text, &|range| locate_raw(canonical.original_range(range)));
        (self.visit)(&View { text, words: &simplify(text), disguises: &self.disguises, locate });

        canonical.truncated.iter().for_each(|range| self.give_up(locate_raw(range.clone())));
        for find in [encoded::find, respelled::find, markup::find] {
            find(text, &mut |run| self.descend(&run, locate));
        }
        if as_spaces || canonical.maps.is_empty() {
            return;
        }
        swallowed::find(raw, &mut |run| self.descend(&run, locate_raw));
        for (range, hidden) in smuggled {
            let run = Run::opaque(Disguise::Smuggled, range.clone(), hidden);
            self.descend(&run, locate_raw);
            self.survey.smuggled.push((locate_raw(range), run.text));
        }
        joints.sort_by_key(|joint| joint.start);
        let mut regions = Regions::default();
        joints.iter().for_each(|joint| regions.add(raw, joint, 100));
        for region in regions.pieces(raw) {
            self.descend(
                &Run::in_place(Disguise::InvisibleSpaces, region.clone(), raw[region].into()),
                locate_raw,
            );
        }
    }

    fn descend(&mut self, run: &Run, locate: Locate) {
        let mut since_encoding =
            self.disguises.iter().rev().take_while(|outer| !outer.is_encoding());
        if since_encoding.any(|&outer| outer == run.disguise) {
            return;
        }
        if self.disguises.len() == MAX_DEPTH || run.text.len() > self.budget {
            return self.give_up(locate(run.range.clone()));
        }
        self.budget -= run.text.len();
        self.disguises.push(run.disguise);
        self.read(&run.text, &|range| locate(run.source_range(range)));
        self.disguises.pop();
    }

    fn give_up(&mut self, place: Range<usize>) {
        let places = &mut self.survey.truncated;
        match places.last() {
            // Each disguise starts again from the top of the text.
            Some(last) if place.end < last.start => places.push(place),
            _ => push_merged(places, place, 0),
        }
    }
}
