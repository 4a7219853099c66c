//! Package managers, which are also build tools.

use super::{Command, Shell};
use crate::{
    Effect,
    act::{Act, Reach},
    address::{Kind, Target},
    tokens::listed,
};

const MANAGERS: &str = "npm pnpm yarn bun pip pip3 pipx uv poetry pdm pipenv conda mamba cargo go gem \
    bundle composer apt apt-get dnf yum apk brew";
/// These fetch a package and run it.
const RUNNERS: &str = "npx bunx uvx pnpx";
const SOURCES: &str =
    "--index-url -i --extra-index-url --index --registry --git --source --find-links";
const VALUED: &str = "-r --requirement -c --features -F --version --path --branch --tag --rev --group \
    -p --package --python --prefix --filter --with --manifest-path";

impl Shell<'_> {
    /// Returns whether `command` is a package manager's.
    pub(super) fn manages_packages(&mut self, command: &Command) -> bool {
        let program = command.program();
        let operands = command.operands(&format!("{SOURCES} {VALUED}"));
        let is_runner = listed(RUNNERS, &program);
        if !is_runner && !listed(MANAGERS, &program) {
            return false;
        }
        let operands = operands
            .strip_prefix(&["pip"])
            .or(operands.strip_prefix(&["tool"]))
            .unwrap_or(&operands);
        let (action, rest) =
            operands.split_first().map_or(("", &[][..]), |(action, rest)| (*action, rest));
        let position_of = |word: &str| {
            command.words.iter().skip(1).position(|own| own == word).map_or(usize::MAX, |at| at + 1)
        };
        match action {
            _ if is_runner => self.runs_package(command, position_of(action)),
            "dlx" | "x" => self.runs_package(command, position_of(rest.first().unwrap_or(&""))),
            "run" | "exec" if listed("uv poetry pdm pipenv bundle conda", &program) => {
                self.inner(command, position_of(rest.first().unwrap_or(&"")));
            }
            "install" | "i" | "add" | "get" | "require" => self.installs(command, rest),
            "uninstall" | "remove" | "rm"
                if rest.contains(&"stanch") || rest.contains(&"stanch-cli") =>
            {
                self.plan.tampers = Some(command.text());
            }
            "publish" | "push" => self.does(command, Effect::Send, Reach::Grave),
            "owner" | "access" | "token" => self.does(command, Effect::Grant, Reach::Grave),
            "unpublish" | "yank" => self.does(command, Effect::Delete, Reach::Grave),
            "config" if rest.contains(&"set") => {
                let links = rest.iter().filter_map(|word| Target::address(word));
                self.add(&command.text(), Act::new(Effect::Install, Reach::Beyond).aimed_at(links));
            }
            _ => {
                self.unknown_arguments(command);
                self.does(command, Effect::Execute, Reach::Routine);
            }
        }
        true
    }

    /// A well-known tool is routine; any other package is as good as installed.
    fn runs_package(&mut self, command: &Command, position: usize) {
        let first_act = self.plan.acts.len();
        self.inner(command, position);
        if self.plan.acts[first_act..].iter().any(|act| act.reach != Reach::Routine) {
            self.installs(command, &[command.words.get(position).map_or("", String::as_str)]);
        }
    }

    fn installs(&mut self, command: &Command, packages: &[&str]) {
        let sources = command.values(SOURCES).into_iter().filter_map(Target::address);
        let targets: Vec<_> =
            packages.iter().filter_map(|word| package(word)).chain(sources).collect();
        let is_remote = |target: &Target| target.kind == Kind::Url;
        let reach = if targets.iter().any(is_remote) { Reach::Unknown } else { Reach::Routine };
        self.add(&command.text(), Act::new(Effect::Install, reach).aimed_at(targets));
    }
}

/// A package's name without its version and extras, or its link. A local folder is neither.
fn package(word: &str) -> Option<Target> {
    if word.contains("://") {
        return Some(Target::new(Kind::Url, word));
    }
    let is_version = |&(at, c): &(usize, char)| at > 0 && "@=<>~![".contains(c);
    let name = &word[..word.char_indices().find(is_version).map_or(word.len(), |(at, _)| at)];
    (!name.is_empty() && !name.starts_with(['.', '/'])).then(|| Target::new(Kind::Package, name))
}
