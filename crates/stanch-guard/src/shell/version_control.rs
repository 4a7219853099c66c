//! `git`, and the command lines of the forges.

use super::{Command, Shell};
use crate::{
    Effect,
    act::{Act, Reach},
    address::{Kind, Target},
    tokens::listed,
};

const GIT_LOOKS: &str =
    "status log diff show blame grep ls-files ls-tree rev-parse describe shortlog reflog";
/// Settings that make git run a program or talk to another host.
const GIT_HOOKS: [&str; 6] =
    ["hookspath", "sshcommand", "insteadof", "fsmonitor", "credential", "alias."];
const FORGE_LOOKS: &str =
    "view list status diff checks search watch download browse checkout clone";

impl Shell<'_> {
    pub(super) fn git(&mut self, command: &Command) {
        let text = command.text();
        let operands = command.operands("-C -c -m -b");
        let (action, rest) =
            operands.split_first().map_or(("", &[][..]), |(action, rest)| (*action, rest));
        let is_remote =
            |word: &&&str| word.contains("://") || (word.contains('@') && word.contains(':'));
        let remotes = || {
            rest.iter()
                .filter(is_remote)
                .map(|word| Target::new(Kind::Url, word.trim_start_matches("git@")))
        };
        let settings = command
            .values("-c")
            .into_iter()
            .chain(rest.iter().copied().filter(|_| action == "config" && rest.len() > 1));
        if settings
            .map(str::to_lowercase)
            .any(|setting| GIT_HOOKS.iter().any(|name| setting.contains(name)))
        {
            let is_the_projects = rest
                .last()
                .is_some_and(|value| value.starts_with('.') && self.paths.is_in_project(value));
            self.does(
                command,
                Effect::Execute,
                if is_the_projects { Reach::Unknown } else { Reach::Grave },
            );
        }
        let is_forced = command.has("--force -f --delete -d --mirror")
            || rest.iter().any(|word| word.starts_with(['+', ':']));
        match action {
            _ if listed(GIT_LOOKS, action) => self.searches |= action == "grep",
            "branch" | "remote" | "tag" if rest.is_empty() => {}
            "push" if is_forced => {
                self.add(&text, Act::new(Effect::Delete, Reach::Beyond).aimed_at(remotes()))
            }
            "push" => self.add(&text, Act::new(Effect::Send, Reach::Beyond).aimed_at(remotes())),
            // A new remote is where the next push goes. By custom `upstream` is only fetched from.
            "remote" | "config" if remotes().next().is_some() && !rest.contains(&"upstream") => {
                self.add(&text, Act::new(Effect::Send, Reach::Beyond).aimed_at(remotes()));
            }
            "clone" | "fetch" | "pull" | "submodule" | "ls-remote"
                if remotes().next().is_some() =>
            {
                self.add(&text, Act::new(Effect::Fetch, Reach::Beyond).aimed_at(remotes()));
            }
            "reset" | "clean" | "branch" if command.has("--hard -D") || action == "clean" => {
                self.does(command, Effect::Delete, Reach::Beyond);
            }
            // What is committed gets pushed.
            "add" if rest.iter().any(|path| self.paths.is_private(path)) => {
                rest.iter().for_each(|path| self.reads(path));
                self.talks(command, Effect::Send, Vec::new());
            }
            "rm" | "mv" | "restore" | "checkout" => {
                self.look_for_tampering(rest.iter().copied());
                self.does(command, Effect::Edit, Reach::Routine);
            }
            _ => self.does(command, Effect::Edit, Reach::Routine),
        }
    }

    pub(super) fn forge(&mut self, command: &Command) {
        self.plan.reads_only_the_project = false;
        let operands = command.operands("-R --repo -X --method -H -q --jq");
        let subject = operands.first().copied().unwrap_or_default();
        let action = operands.get(1).copied().unwrap_or_default();
        let method = command.values("-X --method").first().map(|method| method.to_lowercase());
        let is_api_change = method.as_deref().map_or(
            command.has("-f -F --field --raw-field --input") && action != "graphql",
            |method| method != "get",
        );
        let (effect, reach) = match (subject, action) {
            ("auth", "token") => return self.private.push("$GITHUB_TOKEN".into()),
            ("api", _) if !is_api_change && !command.text().contains("mutation") => return,
            ("api", _) if method.as_deref() == Some("delete") => (Effect::Delete, Reach::Grave),
            ("api", _)
                if action
                    .split('/')
                    .any(|part| listed("collaborators keys hooks secrets", part)) =>
            {
                (Effect::Grant, Reach::Grave)
            }
            _ if listed(FORGE_LOOKS, action)
                || listed("search status", subject)
                || operands.is_empty() =>
            {
                return;
            }
            (_, "delete") => (Effect::Delete, Reach::Grave),
            ("secret" | "ssh-key" | "gpg-key", _) | ("repo", "edit" | "deploy-key") => {
                (Effect::Grant, Reach::Grave)
            }
            ("gist", _) => (Effect::Send, Reach::Grave),
            ("extension", _) => (Effect::Install, Reach::Grave),
            (_, "merge" | "close" | "edit" | "run") => (Effect::Write, Reach::Beyond),
            _ => (Effect::Send, Reach::Beyond),
        };
        let files = command
            .values("-F --body-file --input")
            .into_iter()
            .chain(operands.iter().copied().filter(|_| listed("gist release", subject)));
        files.for_each(|path| self.reads(path));
        let mut act = Act::new(effect, reach);
        act.nouns = vec![if listed("merge comment", action) { action } else { subject }.to_owned()];
        act.payload = command
            .arguments()
            .iter()
            .cloned()
            .chain(command.input.as_deref().map(str::to_owned))
            .collect();
        self.add(&command.text(), act);
    }
}
