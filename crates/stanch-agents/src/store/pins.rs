//! The accepted definition of each MCP tool, and a different one that waits for approval.

use anyhow::Result;
use rusqlite::params;

use super::{Conversation, Event, Store};

#[derive(Clone, Debug)]
pub struct Pin {
    pub definition: String,
    /// A person accepted it, so the detector is not asked again.
    pub is_approved: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinChange {
    pub tool: String,
    /// `None` if the tool was hidden from the start.
    pub pinned: Option<String>,
    pub offered: String,
}

impl Store {
    pub fn pin(&self, server: &str, tool: &str) -> Result<Option<Pin>> {
        let sql = "SELECT definition, approved FROM pins WHERE server = ? AND tool = ? AND definition NOT NULL";
        let read =
            |row: &rusqlite::Row| Ok(Pin { definition: row.get(0)?, is_approved: row.get(1)? });
        Ok(self.rows(sql, [server, tool], read)?.pop())
    }

    /// Pins a tool that has no pin yet.
    pub fn pin_first(&self, server: &str, tool: &str, definition: &str) -> Result<()> {
        let sql = "INSERT INTO pins (server, tool, definition) VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET definition = coalesce(definition, excluded.definition)";
        self.run(sql, [server, tool, definition]).map(drop)
    }

    /// Keeps `change` for a person to approve under `id`, and logs it the first time.
    pub fn hold_definition(
        &self,
        conversation: &Conversation,
        server: &str,
        (id, change): (&str, &PinChange),
        (event, reason): (Event, &str),
    ) -> Result<()> {
        self.atomically(|| {
            let is_new = self.run(
                "INSERT INTO pins (server, tool, offered, offer_id) VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET offered = excluded.offered, offer_id = excluded.offer_id
                 WHERE offer_id IS NOT excluded.offer_id",
                params![server, change.tool, change.offered, id],
            )? > 0;
            if is_new {
                self.log(conversation, event, &change.tool, reason, Some(id))
            } else {
                Ok(())
            }
        })
    }

    pub(super) fn pin_change(&self, id: &str) -> Result<Option<PinChange>> {
        let mut changes = self.rows(
            "SELECT tool, definition, offered FROM pins WHERE offer_id = ?",
            [id],
            |row| Ok(PinChange { tool: row.get(0)?, pinned: row.get(1)?, offered: row.get(2)? }),
        )?;
        Ok(changes.pop())
    }

    pub(super) fn accept_pin_change(&self, id: &str) -> Result<()> {
        let sql = "UPDATE pins SET definition = offered, approved = 1, offered = NULL, offer_id = NULL WHERE offer_id = ?";
        self.run(sql, [id]).map(drop)
    }
}
