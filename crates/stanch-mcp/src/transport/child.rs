//! A client on our stdio, and a server on a child process's.

use std::{
    io::BufReader,
    process::{Command, Stdio},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};

use super::{lines, too_large};
use crate::{Proxy, Session};

/// How long a server gets to finish once the client has left, or to drain its output once it has ended.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(100);

enum Ending {
    Client,
    Server,
}

/// Runs `command` and relays until either side ends. It is an error if the server ends first.
pub fn relay_to_child(proxy: Proxy, command: &mut Command) -> Result<()> {
    let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let (mut input, output) =
        child.stdin.take().zip(child.stdout.take()).context("the server has no pipes")?;
    let session = Arc::new(Session::new(Arc::new(proxy)));
    let (ended, endings) = mpsc::channel();

    // A thread of its own writes to the server, so that a full pipe never stops us from reading it.
    let (to_server, queue) = mpsc::channel::<Option<String>>();
    thread::spawn(move || {
        queue
            .into_iter()
            .map_while(|message| message)
            .try_for_each(|message| lines::write(&mut input, &message))
    });
    thread::spawn({
        let (session, to_server, ended) = (session.clone(), to_server.clone(), ended.clone());
        move || {
            let _ = lines::read_client(&session, |message, _| {
                drop(to_server.send(Some(message.to_owned())))
            });
            let _ = ended.send(Ending::Client);
            let _ = to_server.send(None);
        }
    });
    thread::spawn({
        let session = session.clone();
        move || {
            let _ = lines::read(BufReader::new(output), |line| {
                match line.map(|line| (line, session.from_server(line))) {
                    Ok((_, Ok(routed))) => {
                        lines::to_client(routed.forward);
                        routed
                            .reply
                            .into_iter()
                            .for_each(|reply| drop(to_server.send(Some(reply))));
                    }
                    Ok((line, Err(error))) if line.contains("\"jsonrpc\"") => {
                        lines::to_client(session.fail(None, &error.to_string()))
                    }
                    Ok(_) => {
                        eprintln!("stanch: dropped a line from the server that is not JSON-RPC")
                    }
                    Err(_) => lines::to_client(session.fail(None, &too_large())),
                }
            });
            let _ = ended.send(Ending::Server);
        }
    });

    let mut client_left = false;
    let mut closing_since = None;
    while closing_since.is_none_or(|since: Instant| since.elapsed() < GRACE) {
        match endings.recv_timeout(POLL) {
            Ok(Ending::Server) | Err(mpsc::RecvTimeoutError::Disconnected) => break,
            Ok(Ending::Client) => client_left = true,
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        // A process that the server started can keep its output open after it has died.
        if client_left || child.try_wait()?.is_some() {
            closing_since.get_or_insert_with(Instant::now);
        }
    }
    let unanswered = session.fail(None, "the server has ended");
    lines::to_client(&unanswered);
    // A server closes its output a moment before it exits.
    let closed = Instant::now();
    while child.try_wait()?.is_none() && closed.elapsed() < GRACE / 5 {
        thread::sleep(POLL / 50);
    }
    let _ = child.kill();
    let status = child.wait()?;
    if !client_left || !unanswered.is_empty() {
        bail!("the server has ended ({status})");
    }
    Ok(())
}
