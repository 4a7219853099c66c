//! `stanch doctor`: is the protection really active?

use std::io::Write;

use anyhow::{Result, ensure};
use stanch_agents::{
    Client, Scope,
    doctor::{self, Check},
};

use crate::{
    exit::Exit,
    options::named,
    terminal::{self, BAD, CAUTION, GOOD, printable},
};

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 if every agent is protected, else 2")]
pub struct Args {
    /// [default: every agent found on this machine]
    #[arg(value_parser = named::<Client>(), ignore_case = true)]
    clients: Vec<Client>,
}

pub fn run(mut args: Args) -> Result<Exit> {
    if args.clients.is_empty() {
        let is_used = |client: &Client| {
            client.is_present() || client.hooks_file(Scope::Project).is_ok_and(|file| file.exists())
        };
        args.clients = Client::ALL.iter().copied().filter(is_used).collect();
    }
    ensure!(
        !args.clients.is_empty(),
        "found no coding agent; name one, as in `stanch doctor claude`"
    );
    let (store, program) = (super::open_store()?, super::own_program()?);
    let mut out = terminal::stdout();
    let mut exit = Exit::Clean;
    for client in args.clients {
        writeln!(out, "{}", client.title())?;
        for check in doctor::examine(client, &store, &program) {
            let (style, label, text) = match check {
                Check::Passed(text) => (GOOD, "ok", text),
                Check::Unknown(text) => (CAUTION, "note", text),
                Check::Failed(text) => {
                    exit = Exit::Refused;
                    (BAD, "FAIL", text)
                }
            };
            writeln!(out, "  {style}{label:<4}{style:#} {}", printable(&text))?;
        }
    }
    out.flush()?;
    Ok(exit)
}
