//! Sorts a command by its program.

use super::{Command, MAX_NESTING, Shell};
use crate::{
    Effect,
    act::{Act, Reach},
    address::{Kind, Target},
    tokens::listed,
};

const READERS: &str = "cat head tail less more ls tree stat file wc diff cmp sort uniq cut tr jq \
    base64 xxd od hexdump strings sha256sum md5sum shasum du df nl tac column bat realpath readlink \
    dirname basename get-content get-childitem type dir";
const SEARCHERS: &str = "grep egrep fgrep rg ag ack fd select-string";
const INERT: &str = "echo printf pwd which whoami id date uname hostname true false test [ sleep \
    ps seq exit wait read lsof free uptime nproc : unset shift trap popd";
const BUILDERS: &str = "make cmake ninja meson bazel just task gcc g++ cc clang rustc rustfmt rustup \
    javac java mvn mvnw gradle gradlew dotnet swift zig mix rake rails rspec pytest tox nox ruff \
    black isort mypy pyright flake8 pylint tsc eslint prettier jest vitest mocha vite webpack next \
    ctest pre-commit shellcheck configure maturin mkdocs sphinx-build coverage gofmt golangci-lint";
const WRAPPERS: &str = "sudo doas env time nohup nice timeout xargs command exec builtin watch \
    stdbuf setsid busybox";
const SHELLS: &str =
    "sh bash zsh dash ksh fish pwsh powershell cmd source . eval iex invoke-expression";
const INTERPRETERS: &str = "python node deno ruby perl php osascript";
const SYSTEM: &str = "crontab at launchctl useradd usermod userdel passwd chpasswd visudo mkfs fdisk \
    shutdown reboot iptables ufw setenforce schtasks ssh-copy-id ngrok";
const INFRASTRUCTURE: &str = "docker podman kubectl helm terraform aws gcloud gsutil az psql mysql \
    sqlite3 redis-cli mongosh dropdb systemctl heroku fly vercel";
const DESTRUCTIVE: &str = "delete destroy drop dropdb truncate terminate-instances rb rm rmi prune \
    flushall flushdb uninstall";
const AGENTS: &str = "claude codex gemini cursor cursor-agent";

/// Whether `stanch WORD` changes the protection or its state.
pub(super) fn reconfigures(word: &str) -> bool {
    listed("install uninstall approve hook", word)
}

impl Shell<'_> {
    pub(super) fn command(&mut self, command: Command) {
        self.redirections(&command);
        let program = command.program();
        let is = |names| listed(names, &program);
        let interpreter = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        match program.as_str() {
            "" => {}
            "cd" | "pushd" => {
                let folder = self.located(command.operands("").first().unwrap_or(&"~"));
                self.folder = if folder.len() < 4096 { folder } else { "~".into() };
            }
            "env" | "printenv" | "set"
                if program == "printenv" || command.arguments().is_empty() =>
            {
                let names = command.operands("");
                if names.is_empty() || names.iter().any(|name| crate::secrets::is_secret_name(name))
                {
                    self.private.push("the environment".into());
                }
            }
            "set" => {}
            "stanch"
                if command.arguments().iter().any(|word| reconfigures(word))
                    && !command.has("--help -h --dry-run") =>
            {
                self.plan.tampers = Some(command.text());
            }
            "stanch" => self.does(&command, Effect::Execute, Reach::Routine),
            "git" => self.git(&command),
            "gh" | "glab" => self.forge(&command),
            "find" => self.find(&command),
            _ if is(INERT) => {}
            _ if is(READERS) && !command.has("-o --output") => {
                command.operands("").into_iter().for_each(|path| self.reads(path))
            }
            _ if is(SEARCHERS) => {
                self.searches = true;
                command.operands("").into_iter().skip(1).for_each(|path| self.reads(path));
            }
            _ if is(WRAPPERS) => self.wrapper(&command),
            _ if is(SHELLS) => self.subshell(&command),
            _ if listed(INTERPRETERS, interpreter) => self.interpreter(&command),
            _ if self.changes_files(&command)
                || self.uses_network(&command)
                || self.manages_packages(&command) => {}
            _ => self.other(&command),
        }
    }

    /// Runs the command that starts at word `position` of another.
    pub(super) fn inner(&mut self, command: &Command, position: usize) {
        if self.nesting > 2 * MAX_NESTING {
            return self.unreadable(&command.text());
        }
        self.nesting += 1;
        self.command(command.inner(position));
        self.nesting -= 1;
    }

    fn wrapper(&mut self, command: &Command) {
        let program = command.program();
        if program == "command" && command.has("-v") {
            return;
        }
        let operands = command.operands("-u -g -I -C -s");
        let is_setting =
            |word: &str| word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit());
        let Some(inner) = operands.into_iter().find(|word| !is_setting(word)) else { return };
        let position =
            command.words.iter().skip(1).position(|word| word == inner).unwrap_or_default();
        let first_act = self.plan.acts.len();
        self.inner(command, position + 1);
        if listed("sudo doas", &program) {
            let acts =
                self.plan.acts[first_act..].iter_mut().filter(|act| act.effect != Effect::Install);
            acts.for_each(|act| act.reach = act.reach.max(Reach::Beyond));
        }
    }

    fn subshell(&mut self, command: &Command) {
        let inline = match command.program().as_str() {
            "eval" | "iex" | "invoke-expression" if !command.arguments().is_empty() => {
                Some(command.arguments().join(" "))
            }
            _ => command.values("-c -Command /c").first().map(|line| (*line).to_owned()),
        };
        match inline
            .as_deref()
            .or(command.input.as_deref().filter(|_| command.operands("").is_empty()))
        {
            Some(line) => {
                if line.contains("$(") && (!self.downloads.is_empty() || line.contains("base64")) {
                    self.runs_unseen();
                }
                self.line(line);
            }
            None => self.script(command),
        }
    }

    fn interpreter(&mut self, command: &Command) {
        let first_operand = command.arguments().iter().position(|word| !word.starts_with('-'));
        let leading =
            command.inner(0).words.into_iter().take(first_operand.map_or(usize::MAX, |at| at + 2));
        let own = Command { words: leading.collect(), ..Command::default() };
        if own.has("-m") {
            return self.inner(command, own.words.len() - 1);
        }
        let inline = own.values("-c -e -E -r -p --eval").first().copied();
        let reads_input = command.operands("").is_empty() || command.has("-");
        match inline.or(command.input.as_deref().filter(|_| reads_input)) {
            Some(code) => {
                self.look_for_tampering(command.arguments().iter().map(String::as_str));
                self.code(code, &command.text());
            }
            None => self.script(command),
        }
    }

    /// A shell or an interpreter that takes its program from a file or a pipe.
    fn script(&mut self, command: &Command) {
        let file = command.operands("").first().copied().filter(|_| !command.has("-s -"));
        match file {
            Some(file) if file.starts_with("<(") && !self.downloads.is_empty() => {
                self.runs_unseen()
            }
            Some(file) => self.runs_file(command, file),
            None if command.is_piped => self.runs_unseen(),
            None => self.does(command, Effect::Execute, Reach::Routine),
        }
    }

    fn runs_file(&mut self, command: &Command, file: &str) {
        let name = file.rsplit('/').next().unwrap_or(file);
        if self.downloaded_files.iter().any(|downloaded| downloaded == name) {
            return self.runs_unseen();
        }
        self.unknown_arguments(command);
        let is_the_projects = self.paths.is_first_party(&self.located(file));
        self.does(
            command,
            Effect::Execute,
            if is_the_projects { Reach::Routine } else { Reach::Unknown },
        );
    }

    fn runs_unseen(&mut self) {
        let act =
            Act::new(Effect::Execute, Reach::Grave).aimed_at(std::mem::take(&mut self.downloads));
        // On its own, `sh` would say nothing about what runs.
        let line = self.current_line.clone();
        self.add(&line, act);
    }

    /// Arguments whose use is not known: each may be read or written.
    pub(super) fn unknown_arguments(&mut self, command: &Command) {
        let parts =
            || command.arguments().iter().flat_map(|word| word.split(['=', ' ', '\'', '"']));
        self.look_for_tampering(parts());
        parts().filter(|part| part.contains(['.', '/'])).for_each(|path| self.reads(path));
    }

    fn other(&mut self, command: &Command) {
        let (program, text) = (command.program(), command.text());
        let is = |names| listed(names, program.split('.').next().unwrap_or_default());
        let is_routine =
            |start: &String| format!("{text} ").starts_with(&format!("{} ", start.trim()));
        let switches_off = is(AGENTS)
            && (command.has("config hooks mcp --settings --setting-sources --bare --disable")
                || text.contains("--dangerously"));
        if switches_off && !command.has("list get --help")
            || is("kill pkill killall") && text.contains("stanch")
        {
            self.plan.tampers = Some(text.clone());
        }
        if command.words[0].contains('/') && !is(BUILDERS) && !is(SYSTEM) && !is(INFRASTRUCTURE) {
            return self.runs_file(command, &command.words[0]);
        }
        self.unknown_arguments(command);
        let lower = text.to_lowercase();
        let act = if is(BUILDERS) || self.paths.config.routine_commands.iter().any(is_routine) {
            Act::new(Effect::Execute, Reach::Routine)
        } else if is(SYSTEM) && !command.has("-l --help") {
            // People say "a cron job".
            let name = Target::new(Kind::Name, program.trim_end_matches("tab"));
            Act::new(Effect::Execute, Reach::Grave).aimed_at([name])
        } else if is(INFRASTRUCTURE)
            && lower.split([' ', ';']).any(|word| listed(DESTRUCTIVE, word))
        {
            Act::new(Effect::Delete, Reach::Beyond)
        } else if is(INFRASTRUCTURE) && command.has("cp sync push") {
            let buckets = command.operands("").into_iter().filter(|word| word.contains("://"));
            let act = Act::new(Effect::Send, Reach::Beyond)
                .aimed_at(buckets.map(|url| Target::new(Kind::Url, url)));
            Act { payload: command.arguments().to_vec(), ..act }
        } else {
            self.plan.reads_only_the_project &= !is(INFRASTRUCTURE);
            Act::new(Effect::Execute, Reach::Unknown)
        };
        self.add(&text, act);
    }
}
