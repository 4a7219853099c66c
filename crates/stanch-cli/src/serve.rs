//! `stanch serve`: the scan API, the LLM proxy and the playground.

use std::net::{SocketAddr, ToSocketAddrs};
use std::{env, path::PathBuf, time::Duration};

use anyhow::Result;
use clap::value_parser;
use stanch_guard::Guard;
use stanch_http::{Limits, Server, ServerOptions};

use crate::{exit::Exit, options::FirewallArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", value_parser = address, default_value_t = defaults().listen)]
    listen: SocketAddr,
    /// Proxy the LLM API at this base URL
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Forward requests below this path although they cannot be screened; may be repeated
    #[arg(long, value_name = "PATH", requires = "upstream")]
    unscanned: Vec<String>,
    /// Leave tools on after a poisoned result was cleaned; the guard still checks each call
    #[arg(long, requires = "upstream")]
    keep_tools: bool,
    /// Require the token in this file from clients [default: $STANCH_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Listen beyond loopback without a token
    #[arg(long, conflicts_with = "token_file")]
    no_token: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    firewall: FirewallArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// The largest body, before and after decompression
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..=64))]
    #[arg(default_value_t = mebibytes(defaults().max_body_bytes))]
    max_body: u32,
    /// The total size of the bodies held in memory
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = mebibytes(defaults().limits.buffered_bytes))]
    max_buffered: u32,
    /// The size of the verdict cache
    #[arg(long, value_name = "MIB", default_value_t = mebibytes(defaults().cache_bytes))]
    cache: u32,
    /// How many connections may be open
    #[arg(long, value_name = "N", default_value_t = defaults().max_connections)]
    max_connections: usize,
    /// How long a client may take to send its body
    #[arg(long, value_name = "SECONDS", default_value_t = seconds(defaults().limits.body_timeout))]
    body_timeout: u32,
    /// How long the texts of one request may take to scan
    #[arg(long, value_name = "SECONDS", default_value_t = seconds(defaults().scan_timeout))]
    scan_timeout: u32,
    /// How long the upstream may stay silent
    #[arg(long, value_name = "SECONDS", default_value_t = seconds(defaults().upstream_timeout))]
    upstream_timeout: u32,
    /// How long open requests get to finish at shutdown
    #[arg(long, value_name = "SECONDS", default_value_t = seconds(defaults().drain_timeout))]
    drain_timeout: u32,
}

pub fn run(args: Args) -> Result<Exit> {
    let (config, firewall) = args.firewall.load()?;
    let token = match &args.token_file {
        Some(path) => Some(stanch::read_text(path)?),
        None => env::var_os("STANCH_TOKEN").map(|token| token.to_string_lossy().into_owned()),
    };
    let (limits, bytes) =
        (args.limits, |mebibytes: u32| (mebibytes as usize).saturating_mul(1 << 20));
    let options = ServerOptions {
        listen: args.listen,
        upstream: args.upstream,
        unscanned_paths: args.unscanned,
        keep_tools: args.keep_tools,
        token: token.map(|token| token.trim().to_owned()),
        allow_no_token: args.no_token,
        max_body_bytes: bytes(limits.max_body),
        cache_bytes: bytes(limits.cache),
        max_connections: limits.max_connections,
        scan_timeout: Duration::from_secs(limits.scan_timeout.into()),
        upstream_timeout: Duration::from_secs(limits.upstream_timeout.into()),
        drain_timeout: Duration::from_secs(limits.drain_timeout.into()),
        limits: Limits {
            buffered_bytes: bytes(limits.max_buffered),
            body_timeout: Duration::from_secs(limits.body_timeout.into()),
            ..Limits::default()
        },
    };
    // Each proxied request takes two sockets. If the limit stays low, the log says so when it is hit.
    let _ = rlimit::increase_nofile_limit((options.max_connections as u64).saturating_mul(3));
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let stop = stop_signal()?;
        Server::bind(Guard::new(firewall, config.guard), options).await?.run(stop).await;
        Ok(Exit::Clean)
    });
    // A scan whose client has gone is not worth waiting for.
    runtime.shutdown_background();
    outcome
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected a host and a port, such as 127.0.0.1:8787")
}

fn defaults() -> ServerOptions {
    ServerOptions::default()
}

fn mebibytes(bytes: usize) -> u32 {
    (bytes >> 20) as u32
}

fn seconds(time: Duration) -> u32 {
    time.as_secs() as u32
}
