//! Byte offsets as lines and columns.

use std::ops::Range;

use stanch::{Finding, report::CodePoints};

/// Both count from 1, and a column is a code point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where each finding starts and ends, in time linear in the text however long its lines are.
pub fn locate(text: &str, findings: &[Finding]) -> Vec<Range<Position>> {
    let mut offsets: Vec<_> =
        findings.iter().flat_map(|finding| [finding.range.start, finding.range.end]).collect();
    offsets.sort_unstable();
    let mut breaks = text.match_indices('\n').map(|(at, _)| at + 1).peekable();
    let (mut line, mut line_start) = (1, 0);
    let line_of = |&offset: &usize| {
        while let Some(start) = breaks.next_if(|&start| start <= offset) {
            (line, line_start) = (line + 1, start);
        }
        (line, line_start)
    };
    let lines: Vec<_> = offsets.iter().map(line_of).collect();
    let line_starts = lines.iter().map(|&(_, start)| start);
    let code_points = CodePoints::new(text, line_starts.chain(offsets.iter().copied()));
    let position = |offset: usize| {
        let (line, start) = lines[offsets.partition_point(|&other| other < offset)];
        Position { line, column: code_points.before(offset) - code_points.before(start) + 1 }
    };
    findings.iter().map(|found| position(found.range.start)..position(found.range.end)).collect()
}
