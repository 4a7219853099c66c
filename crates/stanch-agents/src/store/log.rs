//! What was caught and held. It names tools and kinds of finding, and keeps no scanned text.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use strum::IntoStaticStr;

use super::{Conversation, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Event {
    /// A result was flagged, and reached the model.
    Flagged,
    /// A passage was taken out of a result.
    Removed,
    Held,
    WouldHold,
    /// An MCP tool was taken out of a list.
    Hidden,
    Approved,
    /// stanch could not do its work, and refused.
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Logged {
    /// ISO 8601, in UTC.
    pub time: String,
    pub client: String,
    pub conversation: String,
    pub event: String,
    pub tool: String,
    pub detail: String,
    /// What `stanch approve` takes.
    pub hold: Option<String>,
}

impl Store {
    pub fn log(
        &self,
        conversation: &Conversation,
        event: Event,
        tool: &str,
        detail: &str,
        hold: Option<&str>,
    ) -> Result<()> {
        let event: &str = event.into();
        self.run(
            "INSERT INTO log (time, client, conversation, event, tool, detail, hold) VALUES (unixepoch(), ?, ?, ?, ?, ?, ?)",
            params![conversation.client, conversation.name, event, tool, detail, hold],
        )
        .map(drop)
    }

    /// The last `count` lines, oldest first.
    pub fn logged(&self, count: u32) -> Result<Vec<Logged>> {
        let sql = "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch'), client, conversation, event, tool, detail, hold
                   FROM (SELECT * FROM log ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.rows(sql, [count], |row| {
            Ok(Logged {
                time: row.get(0)?,
                client: row.get(1)?,
                conversation: row.get(2)?,
                event: row.get(3)?,
                tool: row.get(4)?,
                detail: row.get(5)?,
                hold: row.get(6)?,
            })
        })
    }
}
