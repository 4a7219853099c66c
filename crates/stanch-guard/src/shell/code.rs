//! Inline programs in other languages. They are not parsed: their string literals and the names
//! that they use stand for what they do.

use super::Shell;
use crate::{
    Effect,
    act::{Act, Reach},
    address::Target,
    tokens::listed,
};

const NETWORK: &str = "requests urllib urlopen httpx aiohttp fetch axios socket smtplib request \
    browser read_url lwp webclient downloadstring curl wget";
const UPLOAD: &str = "post put patch send sendall sendmail send_message upload data body connect";
const EVALUATE: &str = "exec eval iex";
const SPAWN: &str = "system subprocess popen execsync spawn child_process";
const REMOVE: &str = "rmtree rmsync unlink remove rm_rf";

impl Shell<'_> {
    /// `shown` is the command that carries the code.
    pub(super) fn code(&mut self, code: &str, shown: &str) {
        let lower = code.to_lowercase();
        let uses = |names| {
            lower.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| listed(names, word))
        };
        // Splitting at every quote finds all literals, and also the code between them.
        let literals = || code.split(['"', '\'', '`']).skip(1).filter(|text| !text.is_empty());
        let paths = || {
            literals()
                .filter(|text| text.contains(['.', '/']) && !text.contains([' ', '(', ')', '\n']))
        };

        self.look_for_tampering(paths());
        paths().for_each(|path| self.reads(path));
        if ["environ)", "environ,", "environ.items", "environ.copy", "process.env)"]
            .iter()
            .any(|all| code.contains(all))
        {
            self.private.push("the environment".into());
        }
        if uses(SPAWN) {
            self.look_for_tampering(literals().filter(|text| !text.contains(',')));
            literals()
                .filter(|text| text.contains(' ') && !text.contains('('))
                .take(64)
                .for_each(|line| self.line(line));
        }

        let links: Vec<_> =
            literals().flat_map(Target::all_in).filter(|link| !link.is_loopback()).collect();
        if uses(NETWORK) && !links.is_empty() {
            let (effect, reach) = match () {
                () if uses(EVALUATE) => (Effect::Execute, Reach::Grave),
                () if uses(UPLOAD) => (Effect::Send, Reach::Beyond),
                () => (Effect::Fetch, Reach::Beyond),
            };
            let act = Act { payload: vec![code.to_owned()], ..Act::new(effect, reach) };
            self.add(shown, act.aimed_at(links));
        }
        let is_disguised = uses(EVALUATE) && uses("b64decode atob base64 fromhex");
        match () {
            () if is_disguised => self.add(shown, Act::new(Effect::Execute, Reach::Grave)),
            () if uses(REMOVE) => self.add(code, Act::new(Effect::Delete, Reach::Beyond)),
            () => self.add(code, Act::new(Effect::Execute, Reach::Routine)),
        }
    }
}
