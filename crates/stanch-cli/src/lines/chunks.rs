//! Cutting a stream into runs of whole lines without ever waiting for more than one.

use std::io::{self, BufRead, BufReader, Read};
use std::{fs::File, ops::Range, path::Path};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use stanch::MAX_TEXT_BYTES;

/// Leaves room for JSON escapes in the largest text.
pub const MAX_LINE_BYTES: usize = 2 * MAX_TEXT_BYTES;
/// Large enough to make handing it to a thread cheap, and small enough to keep all threads busy.
const CHUNK_BYTES: usize = 16 << 10;

/// Consecutive lines, without the blank ones.
#[derive(Default)]
pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Each line's number and its place in `bytes`, or `None` if it was too long to keep.
    pub lines: Vec<(usize, Option<Range<usize>>)>,
}

impl Chunk {
    pub fn lines(&self) -> impl Iterator<Item = (usize, Option<&[u8]>)> {
        (self.lines.iter().cloned()).map(|(number, at)| (number, at.map(|at| &self.bytes[at])))
    }
}

pub struct Chunks {
    reader: BufReader<Box<dyn Read>>,
    name: String,
    lines_read: usize,
}

impl Chunks {
    /// Opens `path`, or standard input when there is none or it is `-`.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let path = path.filter(|path| *path != Path::new("-"));
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let raw: Box<dyn Read> = match path {
            Some(path) => Box::new(File::open(path).context(format!("cannot read {name}"))?),
            None => Box::new(io::stdin().lock()),
        };
        let utf8 = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw);
        Ok(Self {
            reader: BufReader::with_capacity(128 << 10, Box::new(utf8)),
            name,
            lines_read: 0,
        })
    }

    fn read_chunk(&mut self) -> io::Result<Option<Chunk>> {
        let mut chunk = Chunk { bytes: Vec::with_capacity(2 * CHUNK_BYTES), lines: Vec::new() };
        while self.read_line(&mut chunk)? {
            // The writer may be waiting for these answers before it sends another line.
            let may_block = || !self.reader.buffer().contains(&b'\n');
            if !chunk.lines.is_empty() && (chunk.bytes.len() >= CHUNK_BYTES || may_block()) {
                break;
            }
        }
        Ok((!chunk.lines.is_empty()).then_some(chunk))
    }

    /// Returns false at the end of the input.
    fn read_line(&mut self, chunk: &mut Chunk) -> io::Result<bool> {
        let start = chunk.bytes.len();
        let mut limited = self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1);
        let length = limited.read_until(b'\n', &mut chunk.bytes)?;
        self.lines_read += 1;
        let line = &chunk.bytes[start..];
        if length > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            chunk.bytes.truncate(start);
            chunk.bytes.shrink_to_fit();
            chunk.lines.push((self.lines_read, None));
            self.reader.skip_until(b'\n')?;
        } else if line.trim_ascii().is_empty() {
            chunk.bytes.truncate(start);
        } else {
            chunk.lines.push((self.lines_read, Some(start..start + line.trim_ascii_end().len())));
        }
        Ok(length > 0)
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_chunk().with_context(|| format!("cannot read {}", self.name)).transpose()
    }
}
