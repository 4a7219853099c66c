//! Finding the files to scan, and accounting for every entry that is left out.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fmt::Display, fs};

use ignore::WalkBuilder;

use super::kind;
use super::outcome::{Reason, Skipped};

const GIT: &str = ".git";

#[derive(Default)]
struct Found {
    files: BTreeSet<PathBuf>,
    skipped: Vec<Skipped>,
}

/// The files at and beneath `roots` in name order, and what was left out. A root itself is never ignored.
pub fn find_files(roots: &[PathBuf], honour_gitignore: bool) -> (Vec<PathBuf>, Vec<Skipped>) {
    let mut found = Found::default();
    for root in roots {
        if !root.is_dir() {
            found.files.insert(tidy(root).to_owned());
            continue;
        }
        match fs::canonicalize(root) {
            Ok(boundary) => found.walk(root, &boundary, honour_gitignore),
            Err(error) => found.fail(root, error),
        }
    }
    let Found { files, mut skipped } = found;
    skipped.retain(|skipped| !files.contains(&skipped.path));
    (files.into_iter().collect(), skipped)
}

/// `path` without a leading `./`.
pub fn tidy(path: &Path) -> &Path {
    path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path)
}

impl Found {
    /// Links may lead anywhere beneath `boundary`.
    fn walk(&mut self, root: &Path, boundary: &Path, honour_gitignore: bool) {
        // Outside a repository, a .gitignore above the root has nothing to do with it.
        let in_repository = boundary.ancestors().any(|folder| folder.join(GIT).exists());
        let walker = WalkBuilder::new(root)
            .standard_filters(false)
            .git_ignore(honour_gitignore)
            .git_exclude(honour_gitignore)
            .parents(honour_gitignore && in_repository)
            .require_git(in_repository)
            .filter_entry(|entry| entry.file_name() != GIT || !entry.path().is_dir())
            .build();
        let (mut folders, mut seen) = (Vec::new(), HashSet::new());
        // A folder that cannot be listed is reported below, with its path.
        for entry in walker.flatten() {
            if entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir()) {
                folders.push(entry.path().to_owned());
            } else {
                self.add(entry.path(), boundary);
            }
            seen.insert(entry.into_path());
        }
        for folder in folders {
            match children(&folder) {
                Ok(children) => (children.iter().filter(|child| !seen.contains(*child)))
                    .for_each(|child| self.left_out(child, boundary)),
                Err(error) => self.fail(&folder, error),
            }
        }
    }

    /// An entry that the walker passed over without a word.
    fn left_out(&mut self, path: &Path, boundary: &Path) {
        if path.ends_with(GIT) {
            self.skip(path, Reason::Git);
        } else if !kind::instructs_agents(Path::new(path.file_name().unwrap_or_default())) {
            self.skip(path, Reason::Ignored);
        } else if path.is_dir() && !path.is_symlink() {
            // Agents read these whatever .gitignore says, so it cannot hide them.
            self.walk(path, boundary, false);
        } else {
            self.add(path, boundary);
        }
    }

    fn add(&mut self, path: &Path, boundary: &Path) {
        let stays_inside = || fs::canonicalize(path).is_ok_and(|real| real.starts_with(boundary));
        match path.symlink_metadata() {
            Err(error) => self.fail(path, error),
            Ok(entry)
                if entry.is_file() || entry.is_symlink() && path.is_file() && stays_inside() =>
            {
                self.files.insert(tidy(path).to_owned());
            }
            Ok(entry) if entry.is_symlink() && path.is_file() && kind::instructs_agents(path) => {
                let cause = "an agent would follow this link out of the folder; name it to scan it";
                self.skip(path, Reason::Failed(cause.into()));
            }
            Ok(entry) if entry.is_symlink() => self.skip(path, Reason::Link),
            Ok(_) => self.skip(path, Reason::Special),
        }
    }

    fn skip(&mut self, path: &Path, reason: Reason) {
        self.skipped.push(Skipped { path: tidy(path).to_owned(), reason });
    }

    fn fail(&mut self, path: &Path, cause: impl Display) {
        self.skip(path, Reason::Failed(format!("cannot read it: {cause}")));
    }
}

fn children(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
