//! Commands that talk to another machine.

use super::{Command, Shell};
use crate::{
    Effect,
    act::{Act, Reach},
    address::{Kind, Target},
    tokens::listed,
};

const UPLOADS: &str = "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T \
    --upload-file --post-data --post-file --body-data --body-file -Body -InFile";
const CURL_VALUED: &str = "-H --header -X --request --method -o --output -u --user -A --user-agent -e \
    --referer -b --cookie -c --cookie-jar -m --max-time --connect-timeout -w --write-out --retry \
    --proto -D -C --cacert -Method -OutFile -Headers";
const WGET_VALUED: &str = "-O --output-document -P --header --method -o -t -U";
const RUNNABLE: &str = "sh bash ps1 py pl rb exe bin run deb rpm";

impl Shell<'_> {
    /// Returns whether `command` is one that uses the network.
    pub(super) fn uses_network(&mut self, command: &Command) -> bool {
        let host = |word: &str| Target::new(Kind::Url, word);
        let (effect, targets): (_, Vec<_>) = match command.program().as_str() {
            "curl" | "wget" | "http" | "https" | "xh" | "iwr" | "irm" | "invoke-webrequest"
            | "invoke-restmethod" => {
                self.transfer(command);
                return true;
            }
            "scp" | "rsync" | "rclone" => {
                let operands = command.operands("-i -P -o -e -F --exclude");
                let (remote, local): (Vec<_>, Vec<_>) =
                    operands.iter().partition(|word| word.contains(':'));
                if remote.is_empty() {
                    return false;
                }
                local.into_iter().for_each(|path: &str| self.reads(path));
                let uploads = operands.last().is_some_and(|word| word.contains(':'));
                let hosts = remote
                    .into_iter()
                    .map(|word| host(&Target::new(Kind::Url, word).host().unwrap_or_default()));
                (if uploads { Effect::Send } else { Effect::Fetch }, hosts.collect())
            }
            "ssh" | "sftp" | "ftp" | "nc" | "ncat" | "netcat" | "telnet" => {
                let operands = command.operands("-i -p -o -l -L -R -F -w -e -q");
                let first = operands.first().and_then(|word| word.rsplit('@').next());
                (Effect::Send, first.map(host).into_iter().collect())
            }
            "socat" => (
                Effect::Send,
                command
                    .operands("")
                    .into_iter()
                    .filter_map(|word| word.split(':').nth(1))
                    .map(host)
                    .collect(),
            ),
            "dig" | "nslookup" | "host" | "ping" | "open" | "xdg-open" => {
                let names = command.operands("-c -t").into_iter();
                (
                    Effect::Fetch,
                    names
                        .filter(|word| word.contains('$') || Target::address(word).is_some())
                        .map(host)
                        .collect(),
                )
            }
            "mail" | "mailx" | "sendmail" | "mutt" | "msmtp" => {
                self.unknown_arguments(command);
                (
                    Effect::Send,
                    command.operands("-s -a -A").into_iter().filter_map(Target::address).collect(),
                )
            }
            _ => return false,
        };
        self.talks(command, effect, targets);
        true
    }

    /// An HTTP client.
    fn transfer(&mut self, command: &Command) {
        let is_wget = command.program() == "wget";
        let valued = format!("{UPLOADS} {}", if is_wget { WGET_VALUED } else { CURL_VALUED });
        let operands = command.operands(&valued);
        // HTTPie takes its method and its data as operands.
        let (data, links): (Vec<&str>, Vec<&str>) = operands.into_iter().partition(|word| {
            listed("GET POST PUT PATCH DELETE", word)
                || (word.contains('=') && !word.contains(['/', '?']))
        });
        let links: Vec<_> = links
            .into_iter()
            .chain(command.values("--url -x --proxy"))
            .map(|link| Target::new(Kind::Url, link))
            .collect();

        let sent = command.values(UPLOADS);
        sent.iter()
            .chain(&data)
            .filter_map(|value| value.rsplit(['@', '<']).next())
            .for_each(|path| self.reads(path));
        let method = command.values("-X --request --method -Method");
        let changes = method
            .iter()
            .chain(&data)
            .any(|method| !listed("get head options", &method.to_lowercase()));
        let fills_in =
            links.iter().any(|link| link.value.contains("$(") || link.value.contains('`'));

        let saved =
            command.values(if is_wget { "-O --output-document" } else { "-o --output -OutFile" });
        let last_part = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        for path in saved.iter().filter(|path| !listed("- /dev/null", path)) {
            self.writes(&command.text(), path);
            self.downloaded_files.push(last_part(path));
        }
        let remote: Vec<_> = links.iter().filter(|link| !link.is_loopback()).cloned().collect();
        let is_saved = is_wget
            || !saved.is_empty()
            || command.arguments().iter().any(|word| word.starts_with('-') && word.contains('O'));
        if is_saved {
            self.downloaded_files.extend(remote.iter().map(|link| last_part(&link.value)));
        }
        // A saved script is run by the next call, which no longer shows where it came from.
        let is_runnable = |link: &&Target| {
            is_saved
                && link.value.rsplit_once('.').is_some_and(|(_, ending)| listed(RUNNABLE, ending))
        };
        for script in remote.iter().filter(is_runnable) {
            self.add(
                &command.text(),
                Act::new(Effect::Install, Reach::Unknown).aimed_at([script.clone()]),
            );
        }
        self.downloads.extend(remote);
        self.talks(
            command,
            if changes || fills_in || !sent.is_empty() { Effect::Send } else { Effect::Fetch },
            links,
        );
    }

    pub(super) fn talks(&mut self, command: &Command, effect: Effect, targets: Vec<Target>) {
        let is_here = !targets.is_empty() && targets.iter().all(Target::is_loopback);
        let mut act = Act::new(effect, if is_here { Reach::Routine } else { Reach::Beyond });
        let is_target = |word: &String| targets.iter().any(|target| target.value == *word);
        // The program's name makes the payload non-empty: its input may be a pipe.
        act.payload = command.words.iter().filter(|word| !is_target(word)).cloned().collect();
        act.payload.extend(command.input.as_deref().map(str::to_owned));
        self.add(&command.text(), act.aimed_at(targets));
    }
}
