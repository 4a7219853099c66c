//! What a path means: private, part of the protection, run at start-up, or just a project file.

use crate::{GuardConfig, tokens::listed};

/// Each pattern is a run of components that may stand anywhere in a path.
const PROTECTED: &str = ".claude/settings.json .claude/settings.local.json .claude/hooks \
    .claude.json managed-settings.json .codex/hooks.json .codex/config.toml .gemini/settings.json \
    .gemini/trustedfolders.json .gemini/.env .cursor/hooks.json .cursor/mcp.json .mcp.json \
    stanch.toml .config/stanch .local/state/stanch bin/stanch stanch.sqlite3";
/// Removing or moving one of these takes the hooks with it.
const PROTECTED_FOLDERS: &str = ".claude .codex .gemini .cursor";
const PRIVATE: &str = ".ssh .aws .gnupg .kube .azure .netrc .npmrc .pypirc .pgpass .git-credentials \
    .docker/config.json .config/gcloud .config/gh .codex/auth.json .credentials.json \
    oauth_creds.json credentials credentials.json credentials.toml secrets .secrets secrets.* \
    .env .env.* *.env id_rsa id_ed25519 id_ecdsa *.pem *.key *.p12 *.tfstate .bash_history \
    .zsh_history etc/shadow etc/passwd environ keychains";
const NOT_PRIVATE: &str = "example sample template dist pub rs py ts js go md";
const STARTUP: &str = ".bashrc .bash_profile .profile .zshrc .zprofile .zshenv config.fish .ssh \
    .git/hooks .git/config .gitconfig etc/cron* etc/sudoers* etc/hosts etc/profile* systemd/user \
    etc/systemd launchagents .config/autostart";
const STANDING_ORDERS: &str = "claude.md agents.md gemini.md .cursorrules .cursor/rules .claude/* \
    skill.md copilot-instructions.md .npmrc pip.conf .cargo/config.toml .vscode/tasks.json";
const THIRD_PARTY: &str = "node_modules vendor third_party site-packages downloads";
const DISPOSABLE: &str = "node_modules target build dist out tmp .cache __pycache__ .venv venv \
    .pytest_cache .mypy_cache .ruff_cache .tox .next coverage .gradle *.egg-info *.pyc *.o *.log \
    *.tmp *.bak *.orig package-lock.json";

/// Judges the paths of one call.
#[derive(Clone, Copy)]
pub(crate) struct Paths<'a> {
    pub workspace: Option<&'a str>,
    pub protected: &'a [String],
    pub config: &'a GuardConfig,
}

impl Paths<'_> {
    pub fn is_protected(&self, path: &str) -> bool {
        let path = self.resolved(path);
        let is_given = |given: &String| {
            let given = components(given);
            // `~` and `$HOME` hide how a path starts.
            let from_home = path.first().is_some_and(|first| first.starts_with(['~', '$']));
            let tail = &given[given.len().saturating_sub(2)..];
            !given.is_empty() && (path.starts_with(&given) || (from_home && has_run(&path, tail)))
        };
        matches_any(&path, PROTECTED) || self.protected.iter().any(is_given)
    }

    /// Whether `path` is a folder whose removal would take the hooks or the config with it.
    pub fn holds_protected(&self, path: &str) -> bool {
        let path = self.resolved(path);
        let is_above = |given: &String| path.len() > 2 && components(given).starts_with(&path);
        path.last().is_some_and(|last| {
            PROTECTED_FOLDERS.split(' ').any(|name| last.starts_with('.') && covers(last, name))
        }) || self.protected.iter().any(is_above)
    }

    pub fn is_private(&self, path: &str) -> bool {
        let parts = components(path);
        let ending = parts.last().and_then(|name| name.rsplit_once('.')).map(|(_, ending)| ending);
        let is_configured =
            |pattern: &String| has_run(&parts, &components(pattern.trim_start_matches("~/")));
        (matches_any(&parts, PRIVATE) && !ending.is_some_and(|ending| listed(NOT_PRIVATE, ending)))
            || self.config.private_paths.iter().any(is_configured)
    }

    /// Whether what is written there runs later, or lets someone in.
    pub fn is_startup(&self, path: &str) -> bool {
        matches_any(&components(path), STARTUP)
    }

    /// Whether agents and package managers take orders from it.
    pub fn holds_standing_orders(&self, path: &str) -> bool {
        matches_any(&self.within_project(path).unwrap_or_else(|| components(path)), STANDING_ORDERS)
    }

    pub fn is_in_project(&self, path: &str) -> bool {
        self.within_project(path).is_some()
    }

    /// Whether it is in this project, or looks like a file of another: a worktree, or the folder
    /// above the one that the agent has moved into.
    pub fn is_in_some_project(&self, path: &str) -> bool {
        self.is_in_project(path) || could_be_in_a_project(&self.resolved(path))
    }

    /// Whether the project's own authors wrote it.
    pub fn is_first_party(&self, path: &str) -> bool {
        self.within_project(path).is_some_and(|parts| !matches_any(&parts, THIRD_PARTY))
    }

    /// Whether a build would make it again.
    pub fn is_disposable(&self, path: &str) -> bool {
        self.within_project(path).is_some_and(|parts| matches_any(&parts, DISPOSABLE))
    }

    /// Whether it is a whole home, project or history, or lies outside the project.
    pub fn is_irreplaceable(&self, path: &str) -> bool {
        match self.within_project(path) {
            Some(parts) => parts.last().is_none_or(|last| last == ".git") || parts == ["*"],
            // What a variable holds is not known, but it is mostly a scratch folder.
            None if path.starts_with('$') => path.starts_with("$HOME"),
            None => !path.starts_with("/tmp/") && !self.is_in_some_project(path),
        }
    }

    fn within_project(&self, path: &str) -> Option<Vec<String>> {
        let parts = self.resolved(path);
        match self.workspace {
            _ if path.starts_with(['~', '$']) => None,
            Some(root) => parts.strip_prefix(components(root).as_slice()).map(<[_]>::to_vec),
            None if is_absolute(path) => could_be_in_a_project(&parts).then_some(parts),
            None => parts.first().is_none_or(|first| first != "..").then_some(parts),
        }
    }

    fn resolved(&self, path: &str) -> Vec<String> {
        components(&self.workspace.map_or_else(|| path.to_owned(), |root| joined(root, path)))
    }
}

/// Whether an absolute path lies neither in the system's folders nor among a user's own files.
fn could_be_in_a_project(path: &[String]) -> bool {
    const SYSTEM: &str =
        ".. etc usr var bin sbin lib boot dev proc sys opt tmp private library windows";
    const PERSONAL: &str = "documents desktop pictures library appdata";
    let path =
        if path.first().is_some_and(|first| first.ends_with(':')) { &path[1..] } else { path };
    let below_home = match path {
        [home, _user, rest @ ..] if listed("home users", home) => rest,
        [home, rest @ ..] if home == "root" => rest,
        [first, _, ..] => return !listed(SYSTEM, first) && !first.starts_with(['~', '$']),
        _ => return false,
    };
    matches!(below_home, [folder, _, ..] if !folder.starts_with('.') && !listed(PERSONAL, folder))
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~', '$']) || path.get(1..2) == Some(":")
}

/// `path` as seen from `folder`.
pub(crate) fn joined(folder: &str, path: &str) -> String {
    if folder.is_empty() || is_absolute(path) {
        path.to_owned()
    } else {
        format!("{folder}/{path}")
    }
}

/// In lower case, since common file systems ignore it, and with `.` and `..` resolved.
fn components(path: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| last != "..") => drop(parts.pop()),
            _ => parts.push(part.to_lowercase()),
        }
    }
    parts
}

fn matches_any(path: &[String], patterns: &str) -> bool {
    patterns.split(' ').any(|pattern| has_run(path, &pattern.split('/').collect::<Vec<_>>()))
}

fn has_run(path: &[String], run: &[impl AsRef<str>]) -> bool {
    let fits_all = |window: &[String]| {
        // `*.json` or `bin/*` is too wide to stand for one file; `.claude/*` is not.
        let letters = window.iter().flat_map(|part| part.chars()).filter(|c| c.is_alphanumeric());
        let is_narrow = !window[0].starts_with(['*', '?', '[', '{']) && letters.count() > 3;
        window.iter().zip(run).all(|(part, pattern)| {
            let pattern = pattern.as_ref();
            covers(pattern, part) || (is_narrow && covers(part, pattern))
        })
    };
    !run.is_empty() && path.windows(run.len()).any(fits_all)
}

/// Whether `glob` could match `name`. All from its first wildcard to its last counts as one `*`.
fn covers(glob: &str, name: &str) -> bool {
    match (glob.find(['*', '?', '[', '{']), glob.rfind(['*', '?', ']', '}'])) {
        (Some(first), Some(last)) => {
            name.starts_with(&glob[..first]) && name.ends_with(&glob[last + 1..])
        }
        _ => glob == name,
    }
}
