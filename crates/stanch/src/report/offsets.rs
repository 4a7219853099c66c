//! Byte offsets to code-point offsets.

/// Converts a known set of byte offsets in one pass over the text, however they are ordered.
#[derive(Clone, Debug)]
pub struct CodePoints<'a> {
    text: &'a str,
    /// Byte offsets in ascending order, each with the count of code points before it.
    known: Vec<(usize, usize)>,
}

impl<'a> CodePoints<'a> {
    pub fn new(text: &'a str, offsets: impl IntoIterator<Item = usize>) -> Self {
        let mut known: Vec<_> =
            offsets.into_iter().map(|offset| (text.floor_char_boundary(offset), 0)).collect();
        known.sort_unstable();
        let (mut previous, mut total) = (0, 0);
        for (offset, count) in &mut known {
            total += text[previous..*offset].chars().count();
            (previous, *count) = (*offset, total);
        }
        Self { text, known }
    }

    /// How many code points precede `offset`. One not given to `new` is counted from the nearest that was.
    pub fn before(&self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset);
        let after = self.known.partition_point(|&(known, _)| known <= offset);
        let (from, count) = self.known[..after].last().copied().unwrap_or_default();
        count + self.text[from..offset].chars().count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_from_the_start() {
        let text = "aé🙂\r\n日本z";
        let code_points = CodePoints::new(text, [text.len(), 3, 9, 3]);
        for (count, (offset, _)) in text.char_indices().enumerate() {
            assert_eq!(code_points.before(offset), count);
        }
        assert_eq!(code_points.before(text.len()), 8);
    }
}
