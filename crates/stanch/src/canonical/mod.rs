//! Undoing disguises, with a way back to the original bytes.
//!
//! [`canonicalize`] gives the main view of a text: characters folded and escapes decoded. A scan
//! also reads a view of each run that is encoded, respelled or hidden.

mod dictionary;
mod encoded;
mod fold;
mod letters;
mod lookalikes;
mod markup;
mod offsets;
mod respelled;
mod run;
mod simplify;
mod smuggled;
mod swallowed;
mod unescape;
mod views;

use std::{borrow::Cow, ops::Range};

use strum::IntoStaticStr;

use crate::hit::MAX_FINDINGS;
use fold::Invisible;
pub(crate) use markup::is_hidden;
use offsets::OffsetMap;
pub use run::Disguise;
pub use simplify::simplify;
pub(crate) use smuggled::is_carrier;
pub use views::{Survey, View, visit_views};

/// How many rounds of percent, entity and backslash decoding a scan makes.
pub const DECODE_ROUNDS: usize = 4;

/// What canonicalisation undid at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum AnnotationKind {
    CombiningMark,
    Confusable,
    /// A percent escape or an HTML entity.
    UrlEncoded,
    BackslashEscape,
    BidiControl,
    ZeroWidthChars,
    Separator,
    AnsiEscape,
}

impl AnnotationKind {
    /// Accents, backslashes and colours are everyday things; the rest are rare inside a sentence.
    pub(crate) fn is_suspicious(self) -> bool {
        !matches!(self, Self::CombiningMark | Self::BackslashEscape | Self::AnsiEscape)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    pub kind: AnnotationKind,
    /// In bytes of the original text.
    pub range: Range<usize>,
}

/// The main view of a text. Letter case and white space are kept.
#[derive(Debug)]
pub struct Canonical<'a> {
    pub text: Cow<'a, str>,
    pub annotations: Vec<Annotation>,
    /// Where escapes were left after the last round, in bytes of the original text.
    pub truncated: Vec<Range<usize>>,
    /// One map for each pass that changed the text, first pass first.
    maps: Vec<OffsetMap>,
    smuggled: Vec<(Range<usize>, String)>,
    invisible_joints: Vec<Range<usize>>,
}

/// Folds characters and decodes up to `decode_rounds` layers of escapes. Plain ASCII is not copied.
pub fn canonicalize(text: &str, decode_rounds: usize) -> Canonical<'_> {
    Canonical::new(text, decode_rounds, Invisible::Dropped, Notes::keeping(usize::MAX))
}

impl<'a> Canonical<'a> {
    fn new(text: &'a str, decode_rounds: usize, invisible: Invisible, mut notes: Notes) -> Self {
        let mut this = Self {
            text: Cow::Borrowed(text),
            annotations: Vec::new(),
            truncated: Vec::new(),
            maps: Vec::new(),
            smuggled: Vec::new(),
            invisible_joints: Vec::new(),
        };
        this.fold(invisible, &mut notes);
        for _ in 0..decode_rounds {
            let unescaped = unescape::unescape(&this.text, &mut notes);
            if !this.apply(unescaped, &mut notes) {
                return this;
            }
            this.fold(invisible, &mut notes);
        }
        let mut left = Notes::keeping(MAX_FINDINGS);
        unescape::unescape(&this.text, &mut left);
        this.truncated =
            left.pending.into_iter().map(|escape| this.original_range(escape.range)).collect();
        this
    }

    /// The bytes of the original text that produced `range` of [`Self::text`].
    pub fn original_range(&self, range: Range<usize>) -> Range<usize> {
        self.maps.iter().rev().fold(range, |range, map| map.source_range(range))
    }

    fn fold(&mut self, invisible: Invisible, notes: &mut Notes) {
        let folded = fold::fold(&self.text, invisible, notes);
        for (range, hidden) in folded.smuggled.finish() {
            self.smuggled.push((self.original_range(range), hidden));
        }
        for range in folded.invisible_joints {
            self.invisible_joints.push(self.original_range(range));
        }
        self.apply(folded.rewritten, notes);
        if folded.may_have_lookalikes {
            let replaced = lookalikes::replace(&self.text, notes);
            self.apply(replaced, notes);
        }
    }

    /// Takes over the result of one pass, and says whether it changed anything.
    fn apply(&mut self, rewritten: Option<(String, OffsetMap)>, notes: &mut Notes) -> bool {
        for Annotation { kind, range } in notes.pending.drain(..) {
            self.annotations.push(Annotation { kind, range: self.original_range(range) });
        }
        let Some((text, map)) = rewritten else { return false };
        self.text = Cow::Owned(text);
        self.maps.push(map);
        true
    }
}

/// Collects the annotations of one pass. A scan keeps none, since a hostile text has millions.
/// Past the limit, the last one grows to cover the rest.
struct Notes {
    pending: Vec<Annotation>,
    limit: usize,
}

impl Notes {
    fn keeping(limit: usize) -> Self {
        Self { pending: Vec::new(), limit }
    }

    fn add(&mut self, kind: AnnotationKind, range: Range<usize>) {
        let has_room = self.pending.len() < self.limit;
        match self.pending.last_mut() {
            Some(last) if last.kind == kind && last.range.end >= range.start || !has_room => {
                last.range.end = range.end
            }
            _ if has_room => self.pending.push(Annotation { kind, range }),
            _ => {}
        }
    }
}
