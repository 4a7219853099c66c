//! One hook event, from the client's JSON to the client's JSON.

mod event;
mod handle;
mod reply;

use std::{
    path::PathBuf,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use stanch_guard::Guard;

use crate::Client;
use event::Event;
pub use reply::Reply;

/// When a hook gives up and refuses. Clients are told to wait longer, since most pass on a timeout.
pub const DEADLINE: Duration = Duration::from_secs(25);

/// One run of a hook.
#[derive(Clone, Debug)]
pub struct Hook {
    pub client: Client,
    pub state_folder: PathBuf,
    pub deadline: Duration,
    /// Cursor's own shell and MCP events are hooked too, so its generic event can leave those to them.
    pub is_paired: bool,
}

impl Hook {
    /// Answers the event that `read` gives. An error, a panic or a missed deadline gives a refusal.
    pub fn answer(
        &self,
        read: impl FnOnce() -> Result<String> + Send + 'static,
        guard: impl FnOnce() -> Result<Guard> + Send + 'static,
    ) -> Reply {
        let started = Instant::now();
        let hook = self.clone();
        let (send_event, event) = mpsc::channel();
        let (send_reply, reply) = mpsc::channel();
        // The thread is left behind if it hangs; the process ends without it.
        let worker = thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let outcome = read().and_then(|input| Event::parse(&hook, &input)).and_then(|event| {
                let event = std::sync::Arc::new(event);
                let _ = send_event.send(event.clone());
                handle::handle(&hook, &event, guard)
            });
            let _ = send_reply.send(outcome);
        });
        let outcome = worker.map_err(anyhow::Error::from).and_then(|_| {
            reply.recv_timeout(self.deadline.saturating_sub(started.elapsed())).unwrap_or_else(
                |cause| {
                    Err(match cause {
                        RecvTimeoutError::Timeout => {
                            anyhow!("it took longer than {} s", self.deadline.as_secs_f32())
                        }
                        RecvTimeoutError::Disconnected => anyhow!("it crashed"),
                    })
                },
            )
        });
        outcome.unwrap_or_else(|error| {
            let cause = stanch::report::printable_start(&format!("{error:#}"), 300);
            match event.try_recv() {
                Ok(event) => handle::fail(self, event, &cause),
                Err(_) => Reply::unreadable(self.client, &cause),
            }
        })
    }
}
