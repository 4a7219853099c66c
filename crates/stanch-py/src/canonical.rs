//! The main view of a text, with offsets in code points.

use pyo3::prelude::*;
use stanch::report::CodePoints;

use crate::convert::Text;

/// A kind, a start and an end.
type Annotation = (&'static str, usize, usize);

/// The view's text, where each of its characters came from, the annotations, and whether escapes are left.
#[pyfunction]
pub fn canonicalize(
    py: Python<'_>,
    text: &Bound<'_, PyAny>,
    decode_rounds: usize,
) -> PyResult<(String, Vec<usize>, Vec<Annotation>, bool)> {
    let text = Text::of(text)?;
    Ok(py.detach(|| {
        let view = stanch::canonical::canonicalize(&text, decode_rounds);
        let origins: Vec<_> = (view.text.char_indices())
            .map(|(at, character)| view.original_range(at..at + character.len_utf8()).start)
            .collect();
        let bounds = view.annotations.iter().flat_map(|note| [note.range.start, note.range.end]);
        let code_points = CodePoints::new(&text, origins.iter().copied().chain(bounds));
        let count = |offset| code_points.before(offset);
        let annotations = (view.annotations.iter())
            .map(|note| (note.kind.into(), count(note.range.start), count(note.range.end)))
            .collect();
        let origins = origins.into_iter().map(count).collect();
        (view.text.into_owned(), origins, annotations, !view.truncated.is_empty())
    }))
}
