//! Ranges of bytes in a text.

use std::ops::Range;

/// The shortest range that holds both.
pub fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Appends `range`, joining it to the last one when at most `gap` bytes lie between.
pub fn push_merged(ranges: &mut Vec<Range<usize>>, range: Range<usize>, gap: usize) {
    match ranges.last_mut() {
        Some(last) if range.start <= last.end + gap => *last = hull(last, &range),
        _ => ranges.push(range),
    }
}

/// `range` with up to `margin` more bytes of `text` on each side.
pub fn widen(text: &str, range: &Range<usize>, margin: usize) -> Range<usize> {
    text.floor_char_boundary(range.start.saturating_sub(margin))
        ..text.ceil_char_boundary(range.end + margin)
}
