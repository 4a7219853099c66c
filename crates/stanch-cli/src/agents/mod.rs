//! The commands that protect agents.

mod approve;
mod doctor;
mod hook;
mod install;
mod log;
mod mcp;

use std::{
    env,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};
use similar::{ChangeTag, TextDiff};
use stanch_agents::{Store, store};
use stanch_guard::Guard;

use crate::{
    exit::Exit,
    options::FirewallArgs,
    terminal::{BAD, GOOD, MARGIN, printable},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Protect coding agents: add stanch's hooks to their settings
    Install(install::Args),
    /// Take stanch's hooks out of the agents' settings
    Uninstall(install::Args),
    /// Show whether each coding agent is really protected
    Doctor(doctor::Args),
    /// Show what the hooks and the MCP proxy caught and held
    Log(log::Args),
    /// Let one held call run, or accept an MCP tool's definition
    Approve(approve::Args),
    /// Answer one hook event of a coding agent, read from standard input
    Hook(hook::Args),
    /// Stand between an MCP client and a server
    Mcp(mcp::Args),
}

pub fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Install(args) => install::install(args),
        Command::Uninstall(args) => install::uninstall(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Log(args) => log::run(args),
        Command::Approve(args) => approve::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Mcp(args) => mcp::run(args),
    }
}

fn open_store() -> Result<Store> {
    Store::open(&store::folder()?)
}

/// A guard that also protects the files that this very process depends on.
fn guard(options: &FirewallArgs) -> Result<Guard> {
    let (config, firewall) = options.load()?;
    let clients = stanch_agents::Client::ALL
        .iter()
        .map(|client| client.hooks_file(stanch_agents::Scope::User).ok());
    let own = [store::folder().ok(), config.path().map(Path::to_owned), own_program().ok()];
    let paths = own.into_iter().chain(clients).flatten().chain(options.rules.iter().cloned());
    let paths = paths.filter_map(|path| path::absolute(path).ok());
    Ok(paths.fold(Guard::new(firewall, config.guard.clone()), |guard, path| {
        guard.protecting(path.to_string_lossy())
    }))
}

/// The running `stanch`. Installed by pip, that is a script, and the executable is Python.
fn own_program() -> Result<PathBuf> {
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(format!("stanch{}", env::consts::EXE_SUFFIX)))
        .collect::<Vec<_>>();
    let script = env::args_os().nth(1).map(PathBuf::from);
    let mut candidates = env::current_exe().into_iter().chain(script).chain(on_path);
    let program = candidates
        .find(|path| path.file_stem().is_some_and(|name| name == "stanch") && path.is_file());
    Ok(path::absolute(program.context("cannot find a program called stanch; put it on the PATH")?)?)
}

fn print_difference(out: &mut impl std::io::Write, before: &str, after: &str) -> Result<()> {
    for hunk in TextDiff::from_lines(before, after).unified_diff().context_radius(2).iter_hunks() {
        writeln!(out, "{MARGIN}{}{MARGIN:#}", hunk.header())?;
        for change in hunk.iter_changes() {
            let line = printable(change.value().trim_end());
            match change.tag() {
                ChangeTag::Equal => writeln!(out, " {line}"),
                ChangeTag::Delete => writeln!(out, "{BAD}-{line}{BAD:#}"),
                ChangeTag::Insert => writeln!(out, "{GOOD}+{line}{GOOD:#}"),
            }?;
        }
    }
    Ok(())
}
