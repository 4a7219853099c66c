//! `stanch install` and `stanch uninstall`.

use std::{io::Write, path::Path};

use anyhow::{Result, ensure};
use stanch_agents::{
    Client, Scope,
    install::{self, Change},
};

use crate::{
    exit::Exit,
    options::named,
    terminal::{self, printable},
};

#[derive(clap::Args)]
pub struct Args {
    /// [default: every agent found on this machine]
    #[arg(value_parser = named::<Client>(), ignore_case = true)]
    clients: Vec<Client>,
    /// Change the working folder's settings, not the user's
    #[arg(long)]
    project: bool,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn install(mut args: Args) -> Result<Exit> {
    if args.clients.is_empty() {
        args.clients = Client::ALL.iter().copied().filter(|client| client.is_present()).collect();
    }
    ensure!(
        !args.clients.is_empty(),
        "found no coding agent; name one, as in `stanch install claude`"
    );
    let program = super::own_program()?;
    let has_changed = apply(&args, |client, path| install::install(client, path, &program))?;
    if has_changed && !args.dry_run {
        if args.clients.contains(&Client::Codex) {
            terminal::note("Codex skips a hook until you trust it: start Codex and type /hooks");
        }
        terminal::note("restart the agent, then run `stanch doctor`");
    }
    Ok(Exit::Clean)
}

pub fn uninstall(mut args: Args) -> Result<Exit> {
    if args.clients.is_empty() {
        args.clients = Client::ALL.to_vec();
    }
    apply(&args, |_, path| install::uninstall(path)).map(|_| Exit::Clean)
}

/// Returns whether any file differs. One broken file stops all from being written.
fn apply(args: &Args, plan: impl Fn(Client, &Path) -> Result<Change>) -> Result<bool> {
    let scope = if args.project { Scope::Project } else { Scope::User };
    let changes = args.clients.iter().map(|&client| plan(client, &client.hooks_file(scope)?));
    let changes = changes.collect::<Result<Vec<_>>>()?;
    let mut out = terminal::stdout();
    for (client, change) in args.clients.iter().zip(&changes) {
        let outcome = match () {
            () if change.is_empty() => "nothing to change in",
            () if args.dry_run => "would change",
            () => change.apply().map(|()| "changed")?,
        };
        writeln!(
            out,
            "{}: {outcome} {}",
            client.title(),
            printable(&change.path.to_string_lossy())
        )?;
        super::print_difference(&mut out, &change.before, &change.after)?;
    }
    out.flush()?;
    Ok(changes.iter().any(|change| !change.is_empty()))
}
