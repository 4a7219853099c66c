//! Stops a request of very many texts from keeping its worker.

use std::time::{Duration, Instant};

use axum::http::StatusCode;

use crate::refusal::Refusal;

/// Checked between texts. One text has the firewall's own limits.
#[derive(Clone, Copy)]
pub struct Deadline {
    started: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { started: Instant::now(), allowed }
    }

    pub fn check(self) -> Result<(), Refusal> {
        if self.started.elapsed() < self.allowed {
            return Ok(());
        }
        // What was scanned is cached, so a retry gets further.
        let message = "the request took too long to scan";
        Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "scan_timeout", message))
    }
}
