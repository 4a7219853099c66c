//! `stanch hook`: one event of a coding agent.

use std::io::{self, Write};

use anyhow::Result;
use stanch_agents::{
    Client,
    hook::{DEADLINE, Hook, Reply},
    store,
};

use crate::{
    exit::Exit,
    input,
    options::{FirewallArgs, named},
};

#[derive(clap::Args)]
#[command(after_help = "`stanch install` sets this up. Exit codes: 0 with the answer on standard \
    output, or 2 if the event could not be read")]
pub struct Args {
    #[arg(value_parser = named::<Client>(), ignore_case = true)]
    client: Client,
    /// Cursor only: leave shell and MCP calls to Cursor's own events for them, which can ask
    #[arg(long)]
    paired: bool,
    #[command(flatten)]
    firewall: FirewallArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let Args { client, paired, firewall } = args;
    let reply = match store::folder() {
        Ok(state_folder) => Hook { client, state_folder, deadline: DEADLINE, is_paired: paired }
            .answer(input::read_stdin, move || super::guard(&firewall)),
        Err(error) => Reply::unreadable(client, &error.to_string()),
    };
    let printed = io::stdout()
        .write_all(reply.stdout.as_bytes())
        .and(io::stderr().write_all(reply.stderr.as_bytes()));
    // Clients block on 2, and go ahead on 3.
    Ok(if reply.is_failure || printed.is_err() { Exit::Refused } else { Exit::Clean })
}
