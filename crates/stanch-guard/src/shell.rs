//! What a shell line would do. It is parsed into simple commands, and each is looked up by its program.

mod code;
mod command;
mod files;
mod network;
mod packages;
mod parse;
mod programs;
mod version_control;

use command::Command;

use crate::{
    Effect,
    act::{Act, Plan, Reach},
    address::Target,
    paths::{Paths, joined},
    secrets::is_secret_name,
};

/// How often `bash -c` and its kin may nest before the line counts as unreadable.
const MAX_NESTING: usize = 4;

/// `folder` is where the line starts, relative to the workspace.
pub(crate) fn plan(line: &str, folder: &str, paths: Paths) -> Plan {
    let mut shell = Shell::new(folder, paths);
    shell.line(line);
    shell.finish(line)
}

/// The same for a program in some other language.
pub(crate) fn plan_code(code: &str, paths: Paths) -> Plan {
    let mut shell = Shell::new("", paths);
    shell.code(code, code);
    shell.finish(code)
}

/// Enough of a command to know it again. One command can give thousands of acts.
fn start_of(command: &str) -> String {
    let cut = &command[..command.floor_char_boundary(400)];
    let whole_words = cut.rsplit_once(' ').filter(|_| cut.len() < command.len());
    whole_words.map_or(cut, |(start, _)| start).to_owned()
}

/// What is known so far about one call. Data is assumed to flow between all of its commands.
struct Shell<'a> {
    paths: Paths<'a>,
    plan: Plan,
    /// The start of the line that is being read.
    current_line: String,
    folder: String,
    nesting: usize,
    /// The private files and secret variables that it reads.
    private: Vec<String>,
    /// The links that it downloads.
    downloads: Vec<Target>,
    /// The names of the files that those are saved to.
    downloaded_files: Vec<String>,
    searches: bool,
}

impl<'a> Shell<'a> {
    fn new(folder: &str, paths: Paths<'a>) -> Self {
        Self {
            paths,
            plan: Plan { returns_document: true, reads_only_the_project: true, ..Plan::default() },
            current_line: String::new(),
            folder: folder.to_owned(),
            nesting: 0,
            private: Vec::new(),
            downloads: Vec::new(),
            downloaded_files: Vec::new(),
            searches: false,
        }
    }

    fn line(&mut self, line: &str) {
        let script = (self.nesting < MAX_NESTING).then(|| parse::parse(line)).flatten();
        let Some(script) = script else {
            return self.unreadable(line);
        };
        self.nesting += 1;
        let outer_line = std::mem::replace(&mut self.current_line, start_of(line));
        let secret = script.variables.iter().filter(|name| is_secret_name(name));
        self.private.extend(secret.map(|name| format!("${name}")));
        script.commands.into_iter().for_each(|command| self.command(command));
        if script.has_errors {
            self.code(line, line);
        }
        self.current_line = outer_line;
        self.nesting -= 1;
    }

    /// What cannot be read may do anything.
    fn unreadable(&mut self, line: &str) {
        self.look_for_tampering(line.split(|c: char| c.is_whitespace() || "'\"\\".contains(c)));
        self.add(line, Act::new(Effect::Execute, Reach::Grave));
    }

    fn add(&mut self, command: &str, act: Act) {
        self.plan.reads_only_the_project &=
            matches!(act.effect, Effect::Edit | Effect::Delete | Effect::Execute);
        self.plan.acts.push(Act { command: Some(start_of(command)), ..act });
    }

    fn does(&mut self, command: &Command, effect: Effect, reach: Reach) {
        self.add(&command.text(), Act::new(effect, reach));
    }

    fn located(&self, path: &str) -> String {
        joined(&self.folder, path)
    }

    fn reads(&mut self, path: &str) {
        let path = self.located(path);
        self.plan.reads_only_the_project &= self.paths.is_first_party(&path);
        if self.paths.is_private(&path) {
            self.private.push(path);
        }
    }

    fn look_for_tampering<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        let mut after_stanch = false;
        for word in words.filter(|word| !word.is_empty()) {
            if after_stanch && programs::reconfigures(word) {
                self.plan.tampers = Some(format!("stanch {word}"));
            } else if self.paths.is_protected(&self.located(word)) {
                self.plan.tampers = Some(word.to_owned());
            }
            after_stanch = word == "stanch";
        }
    }

    fn finish(mut self, line: &str) -> Plan {
        self.private.sort_unstable();
        self.private.dedup();
        self.private.truncate(32);
        self.plan.reads_private = !self.private.is_empty();
        for act in self.plan.acts.iter_mut().filter(|act| !act.payload.is_empty()) {
            act.private.clone_from(&self.private);
        }
        // Looking for an attack's wording is not writing it.
        if !(self.searches && self.plan.acts.is_empty()) {
            self.plan.authored.push(line.to_owned());
        }
        self.plan
    }
}
