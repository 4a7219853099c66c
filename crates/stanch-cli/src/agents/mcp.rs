//! `stanch mcp`: the MCP proxy.

use std::{
    ffi::OsString,
    net::{SocketAddr, TcpListener},
    process::Command,
};

use anyhow::{Context, Result};
use serde_json::json;
use stanch_guard::Call;
use stanch_mcp::{Proxy, Remote, relay_to_child};

use crate::{exit::Exit, options::FirewallArgs, terminal};

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 when the client leaves, 3 if the server ends first")]
pub struct Args {
    /// The command that starts a local server
    #[arg(last = true, required_unless_present = "url", conflicts_with = "url")]
    command: Vec<OsString>,
    /// The address of a server that speaks Streamable HTTP
    #[arg(long)]
    url: Option<String>,
    /// A header for that server, as `Name: value`; may be repeated
    #[arg(long, short = 'H', requires = "url", conflicts_with = "command")]
    header: Vec<String>,
    /// Serve clients over HTTP on this loopback address, not on standard input and output
    #[arg(long, value_name = "ADDR", requires = "url", conflicts_with = "command")]
    listen: Option<SocketAddr>,
    /// The name under which the server's tools are pinned [default: its command or address]
    #[arg(long)]
    name: Option<String>,
    /// Proxies with the same name here share what they have read [default: the client's process]
    #[arg(long, value_name = "NAME")]
    conversation: Option<String>,
    #[command(flatten)]
    firewall: FirewallArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    // A hash, because a command or an address can hold a key.
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let server =
        args.name.clone().unwrap_or_else(|| Call::new("server", &json!([args.url, words])).id());
    let conversation = args.conversation.clone().unwrap_or_else(client_process);
    let proxy =
        Proxy::new(super::guard(&args.firewall)?, super::open_store()?, &server, &conversation)?;

    let remote = args.url.as_deref().map(|url| Remote::new(url, &args.header)).transpose()?;
    match (remote, args.listen) {
        (Some(remote), Some(address)) => {
            let socket = TcpListener::bind(address)
                .with_context(|| format!("cannot listen on {address}"))?;
            terminal::note(&format!("listening on http://{}/mcp", socket.local_addr()?));
            remote.relay_http(proxy, socket)
        }
        (Some(remote), None) => remote.relay_stdio(proxy),
        (None, _) => {
            let (program, arguments) =
                args.command.split_first().context("give a command or --url")?;
            relay_to_child(proxy, Command::new(program).args(arguments))
        }
    }?;
    Ok(Exit::Clean)
}

fn client_process() -> String {
    cfg_select! {
        unix => std::os::unix::process::parent_id().to_string(),
        _ => "shared".to_owned(),
    }
}
