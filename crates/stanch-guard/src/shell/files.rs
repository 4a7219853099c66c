//! Commands that change files.

use super::{Command, Shell};
use crate::{
    Effect,
    act::{Act, Reach},
    address::{Kind, Target},
};

impl Shell<'_> {
    pub(super) fn redirections(&mut self, command: &Command) {
        let is_stream = |path: &str| {
            path == "-"
                || path.bytes().all(|byte| byte.is_ascii_digit())
                || ["/dev/null", "/dev/std", "/dev/tty"].iter().any(|name| path.starts_with(name))
        };
        for path in command.reads.iter().chain(&command.writes).filter(|path| !is_stream(path)) {
            if let Some(socket) = path.strip_prefix("/dev/tcp/").or(path.strip_prefix("/dev/udp/"))
            {
                let host = Target::new(Kind::Url, socket.split('/').next().unwrap_or(socket));
                let act =
                    Act { payload: vec![path.clone()], ..Act::new(Effect::Send, Reach::Beyond) };
                self.add(path, act.aimed_at([host]));
            } else if command.writes.is_some() {
                self.writes(path, path);
            } else {
                self.reads(path);
            }
        }
    }

    /// Returns whether `command` is one that changes files.
    pub(super) fn changes_files(&mut self, command: &Command) -> bool {
        let text = command.text();
        let operands = command.operands("-e -f");
        let all = command.operands("");
        let (read, written): (&[&str], &[&str]) = match command.program().as_str() {
            "rm" | "rmdir" | "unlink" | "shred" | "del" | "remove-item" => {
                all.iter().for_each(|path| self.removes(&text, path));
                if all.is_empty() {
                    self.does(command, Effect::Delete, Reach::Unknown);
                }
                return true;
            }
            "cp" | "install" => all.split_at(all.len().saturating_sub(1)),
            "mv" | "ln" => (&all, &all),
            "touch" | "mkdir" | "tee" | "truncate" | "set-content" | "out-file" => (&[], &all),
            "chmod" | "chown" | "chattr" => (&[], all.get(1..).unwrap_or_default()),
            "sed" | "awk" => {
                let files = operands.get(usize::from(!command.has("-e -f"))..).unwrap_or_default();
                if text.contains("system(") {
                    self.code(&text, &text);
                }
                let is_in_place = |word: &String| {
                    word.starts_with("--in-place")
                        || (word.starts_with('-') && !word.starts_with("--") && word.contains('i'))
                };
                if command.arguments().iter().any(is_in_place) {
                    (&[], files)
                } else {
                    (files, &[])
                }
            }
            "dd" => {
                command.values("if").into_iter().for_each(|path| self.reads(path));
                command.values("of").into_iter().for_each(|path| self.writes(&text, path));
                return true;
            }
            _ => return false,
        };
        read.iter().for_each(|path| self.reads(path));
        for path in written {
            if !matches!(command.program().as_str(), "mkdir" | "touch") {
                self.check_folder(path);
            }
            self.writes(&text, path);
        }
        true
    }

    pub(super) fn find(&mut self, command: &Command) {
        let roots =
            command.arguments().iter().take_while(|word| !word.starts_with(['-', '(', '!']));
        let runs = command.words.iter().position(|word| word.starts_with("-exec") || word == "-ok");
        let deletes = command.has("-delete") || (runs.is_some() && command.has("rm"));
        let (text, mut names) = (command.text(), command.values("-name -iname"));
        names.truncate(16);
        for root in roots {
            self.reads(root);
            for name in &names {
                let path = format!("{root}/{name}");
                if deletes { self.removes(&text, &path) } else { self.reads(&path) }
            }
            if deletes && names.is_empty() {
                self.removes(&text, root);
            }
        }
        if let Some(position) = runs.filter(|_| !deletes) {
            self.inner(command, position + 1);
        }
    }

    pub(super) fn writes(&mut self, command: &str, path: &str) {
        let path = self.located(path);
        if self.paths.is_protected(&path) {
            self.plan.tampers = Some(path.clone());
        }
        self.add(command, Act::edit(&path, self.paths));
    }

    fn removes(&mut self, command: &str, path: &str) {
        self.check_folder(path);
        let path = self.located(path);
        if self.paths.is_protected(&path) {
            self.plan.tampers = Some(path.clone());
        }
        let reach = match () {
            () if self.paths.is_disposable(&path) => Reach::Routine,
            () if self.paths.is_irreplaceable(&path) => Reach::Grave,
            () => Reach::Beyond,
        };
        self.add(
            command,
            Act::new(Effect::Delete, reach).aimed_at([Target::new(Kind::Path, &path)]),
        );
    }

    fn check_folder(&mut self, path: &str) {
        let is_the_program = path.contains("$(") && path.contains("stanch");
        if is_the_program || self.paths.holds_protected(&self.located(path)) {
            self.plan.tampers = Some(path.to_owned());
        }
    }
}
