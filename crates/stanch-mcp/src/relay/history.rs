//! The ledger that proxies share through the store.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use anyhow::Result;
use stanch_agents::{
    Store,
    store::{Conversation, Position},
};
use stanch_guard::{Call, Delivery, Guard, Ledger, Ruling, Screening};

/// MCP does not say where a chat ends, and a client can run for weeks. So a result is forgotten
/// after this long, or once this many have followed it.
const REMEMBERED_FOR: Duration = Duration::from_secs(4 * 3600);
const REMEMBERED_RESULTS: usize = 2048;

pub(super) struct History {
    pub store: Store,
    pub conversation: Conversation,
    ledger: Ledger,
    /// When each entry of the ledger was read.
    times: VecDeque<Instant>,
    position: Position,
}

impl History {
    pub fn new(store: Store, name: &str) -> Result<Self> {
        store.expire()?;
        let conversation = Conversation { client: "mcp", name: name.to_owned(), workspace: None };
        let position = store.end()?;
        Ok(Self {
            store,
            conversation,
            ledger: Ledger::default(),
            times: VecDeque::new(),
            position,
        })
    }

    pub fn record(&self, screening: &Screening) -> Result<()> {
        self.store.record(&self.conversation, screening, Delivery::Cleaned)
    }

    pub fn check(&mut self, guard: &Guard, call: Call) -> Result<Ruling> {
        let stale = self.times.partition_point(|time| time.elapsed() > REMEMBERED_FOR);
        for entry in self.store.entries(&self.conversation, &mut self.position)? {
            self.ledger.push(entry);
            self.times.push_back(Instant::now());
        }
        let forgotten = stale.max(self.times.len().saturating_sub(REMEMBERED_RESULTS));
        self.times.drain(..forgotten);
        self.ledger.forget_oldest(forgotten);
        self.store.check(guard, &self.conversation, (&self.ledger, self.position), call)
    }
}
