//! Adds stanch's hooks to a client's settings and takes them out again. Everything else in the
//! file stays as it was, comments and layout included.

mod handler;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstObject, CstRootNode},
    json,
};

use crate::Client;
pub(crate) use handler::{HookCommand, handlers};

/// A settings file before and after an edit.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// What installing would change in the file at `path`. `program` is the `stanch` that hooks run.
pub fn install(client: Client, path: &Path, program: &Path) -> Result<Change> {
    let program = program.to_str().context("the path of the stanch program is not UTF-8")?;
    edit(path, |root| {
        let settings = root.object_value_or_create().context("expected a JSON object")?;
        if client == Client::Cursor && settings.get("version").is_none() {
            settings.append("version", json!(1));
        }
        let hooks =
            settings.object_value_or_create("hooks").context("\"hooks\" is not an object")?;
        for event in client.events() {
            let list = hooks
                .array_value_or_create(event)
                .with_context(|| format!("\"{event}\" is not a list"))?;
            let wanted = handler::entry(client, event, program)?;
            let scratch = CstRootNode::parse("", &ParseOptions::default())?;
            scratch.set_value(wanted.clone());
            // An entry that is right keeps its place: Codex ties the user's trust to it.
            if !list
                .elements()
                .iter()
                .any(|entry| entry.to_serde_value() == scratch.to_serde_value())
            {
                remove_ours(&list);
                list.append(wanted);
            }
        }
        Ok(())
    })
}

/// What uninstalling would change in the file at `path`.
pub fn uninstall(path: &Path) -> Result<Change> {
    edit(path, |root| {
        let Some(settings) = root.object_value() else { return Ok(()) };
        let Some(hooks) = settings.object_value("hooks") else { return Ok(()) };
        let mut emptied = false;
        for event in hooks.properties() {
            if event
                .array_value()
                .is_some_and(|list| remove_ours(&list) && list.elements().is_empty())
            {
                event.remove();
                emptied = true;
            }
        }
        if let Some(section) =
            settings.get("hooks").filter(|_| emptied && hooks.properties().is_empty())
        {
            section.remove();
        }
        Ok(())
    })
}

/// Removes stanch's handlers from a list of handlers or of groups. Returns whether there were any.
fn remove_ours(list: &CstArray) -> bool {
    let is_ours = |entry: &CstObject| {
        entry.to_serde_value().is_some_and(|entry| HookCommand::of(&entry).is_some())
    };
    let mut found = false;
    for entry in list.elements().iter().filter_map(|entry| entry.as_object()) {
        let group = entry.array_value("hooks").filter(remove_ours);
        found |= group.is_some();
        if is_ours(&entry) || group.is_some_and(|group| group.elements().is_empty()) {
            entry.remove();
            found = true;
        }
    }
    found
}

/// The text of a settings file, or nothing if there is none, and its tree.
pub(crate) fn read(path: &Path) -> Result<(String, CstRootNode)> {
    let text = if path.exists() { stanch::read_text(path)? } else { String::new() };
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(&text, &options)
        .with_context(|| format!("{} is not valid JSON", path.display()))?;
    Ok((text, root))
}

fn edit(path: &Path, change: impl FnOnce(&CstRootNode) -> Result<()>) -> Result<Change> {
    let (before, root) = read(path)?;
    change(&root).with_context(|| format!("cannot change {}", path.display()))?;
    Ok(Change { path: path.to_owned(), before, after: root.to_string() })
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// Replaces the file in one step. A symbolic link and the file's permissions are kept.
    pub fn apply(&self) -> Result<()> {
        let write = || {
            let path = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
            let folder = path.parent().unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(self.after.as_bytes())?;
            if let Ok(old) = fs::metadata(&path) {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all()?;
            file.persist(&path).map(drop).map_err(|failure| failure.error)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
