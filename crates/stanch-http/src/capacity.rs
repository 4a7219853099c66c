//! Bounds on memory and CPU. What does not fit is refused with 503.

use std::{num::NonZero, sync::Arc, thread, time::Duration};

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::refusal::Refusal;

/// How much work is taken on at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The total size of the bodies held in memory.
    pub buffered_bytes: usize,
    /// How many scans run at once, off the async runtime.
    pub workers: usize,
    /// How many more may wait for a worker.
    pub queue: usize,
    /// How long a scan may wait for a worker.
    pub queue_timeout: Duration,
    /// How long a client may take to send its body.
    pub body_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            buffered_bytes: 512 << 20,
            // More than the cores, so that a few long scans do not keep short ones waiting.
            workers: thread::available_parallelism().map_or(1, NonZero::get) + 2,
            queue: 1024,
            queue_timeout: Duration::from_secs(10),
            body_timeout: Duration::from_secs(60),
        }
    }
}

pub(crate) struct Capacity {
    pub limits: Limits,
    memory: Arc<Semaphore>,
    admitted: Semaphore,
    workers: Arc<Semaphore>,
}

impl Capacity {
    pub fn new(limits: Limits) -> Self {
        let semaphore = |permits: usize| Semaphore::new(permits.min(Semaphore::MAX_PERMITS));
        Self {
            limits,
            memory: semaphore(limits.buffered_bytes).into(),
            admitted: semaphore(limits.workers.saturating_add(limits.queue)),
            workers: semaphore(limits.workers).into(),
        }
    }

    /// Takes `bytes` from the memory budget until the result is dropped.
    pub fn reserve(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Refusal> {
        let bytes = u32::try_from(bytes).map_err(|_| Refusal::overloaded())?;
        self.memory.clone().try_acquire_many_owned(bytes).map_err(|_| Refusal::overloaded())
    }

    #[cfg(feature = "server")]
    pub fn buffered_bytes(&self) -> usize {
        self.limits.buffered_bytes.min(Semaphore::MAX_PERMITS) - self.memory.available_permits()
    }

    /// Runs `job` on a worker. A panic in it refuses this request alone.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let _admitted = self.admitted.try_acquire().map_err(|_| Refusal::overloaded())?;
        let wait =
            tokio::time::timeout(self.limits.queue_timeout, self.workers.clone().acquire_owned());
        let Ok(Ok(worker)) = wait.await else { return Err(Refusal::overloaded()) };
        // The job keeps its worker even if the client hangs up, since it cannot be stopped.
        let job = tokio::task::spawn_blocking(move || (job(), drop(worker)).0);
        let failed =
            |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "scan_failed", "the scan failed");
        job.await.map_err(failed)
    }
}
