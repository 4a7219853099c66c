//! Why a firewall could not be built or a text could not be scanned.

use std::{fmt, io, path::PathBuf};

/// Any of these means "not scanned", which a caller must never treat as clean.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the input is larger than the limit of {} MiB", crate::MAX_TEXT_BYTES >> 20)]
    TooLarge,
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// A mistake in a rule file, a config file or a corpus.
    #[error("{location}: {message}")]
    Invalid { location: Box<Location>, message: String },
    #[error("no rule has the id {0}; `stanch rules list` shows them")]
    UnknownRule(String),
    #[error("{0}")]
    Setting(String),
}

/// A place in a file that a person wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    /// Counts from 1.
    pub line: usize,
    /// The text of that line.
    pub excerpt: String,
}

impl Error {
    /// A mistake on `line` (from 1) of the file called `file`, whose text is `contents`.
    pub fn at_line(file: &str, contents: &str, line: usize, message: impl Into<String>) -> Self {
        let line = line.max(1);
        let excerpt = contents.lines().nth(line - 1).unwrap_or_default().to_owned();
        let location = Box::new(Location { file: file.to_owned(), line, excerpt });
        Self::Invalid { location, message: message.into() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
