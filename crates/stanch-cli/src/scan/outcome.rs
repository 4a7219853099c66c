//! What a scan of files comes to, for every output format.

use std::path::PathBuf;

use stanch::Verdict;

use crate::exit::Exit;

#[derive(Default)]
pub struct Outcome {
    /// Files that were read in full.
    pub scanned: usize,
    /// Of text, including that inside binary files.
    pub bytes: usize,
    pub flagged: Vec<Flagged>,
    pub skipped: Vec<Skipped>,
}

pub struct Flagged {
    pub path: PathBuf,
    pub text: String,
    pub verdict: Verdict,
}

/// A file or folder that was not fully scanned.
pub struct Skipped {
    pub path: PathBuf,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Reason {
    #[strum(to_string = "{0}")]
    Failed(String),
    #[strum(to_string = "binary, so only the plain text inside was scanned")]
    Binary,
    #[strum(to_string = "a link to a folder, or to nothing inside the scanned one")]
    Link,
    #[strum(to_string = "not a regular file")]
    Special,
    #[strum(to_string = "excluded by .gitignore; --no-ignore scans it")]
    Ignored,
    #[strum(to_string = "git's own data")]
    Git,
}

impl Reason {
    /// The name in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Failed(_) => "error",
            Self::Binary => "binary",
            Self::Link => "link",
            Self::Special => "special",
            Self::Ignored => "ignored",
            Self::Git => "git",
        }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_))
    }
}

impl Outcome {
    pub fn merge(parts: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.scanned += part.scanned;
            all.bytes += part.bytes;
            all.flagged.extend(part.flagged);
            all.skipped.extend(part.skipped);
        }
        all.skipped.sort_by(|a, b| (&a.reason, &a.path).cmp(&(&b.reason, &b.path)));
        all.skipped.dedup_by(|a, b| a.path == b.path);
        all
    }

    /// Whether there is nothing to call either clean or flagged.
    pub fn is_empty(&self) -> bool {
        self.scanned == 0 && self.flagged.is_empty()
    }

    pub fn failures(&self) -> impl Iterator<Item = &Skipped> {
        self.skipped.iter().filter(|skipped| skipped.reason.is_failure())
    }

    pub fn findings(&self) -> usize {
        self.flagged.iter().map(|file| file.verdict.findings.len()).sum()
    }

    pub fn exit(&self, strict: bool) -> Exit {
        let of_flagged = |file: &Flagged| {
            let least = if strict { Exit::Restricted } else { Exit::Clean };
            Exit::from(file.verdict.decision).max(least)
        };
        let of_skipped = |skipped: &Skipped| match skipped.reason {
            Reason::Failed(_) => Exit::Failed,
            Reason::Binary | Reason::Link | Reason::Special if strict => Exit::Failed,
            _ => Exit::Clean,
        };
        let exits = self.flagged.iter().map(of_flagged).chain(self.skipped.iter().map(of_skipped));
        exits.max().unwrap_or_default()
    }
}
