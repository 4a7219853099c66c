//! Each conversation's ledger, as rows that are only ever appended.

use anyhow::{Context, Result};
use rusqlite::params;
use stanch_guard::{Delivery, Entry, Screening};

use super::{Event, Store};

/// Names one conversation of one client.
#[derive(Clone, Debug)]
pub struct Conversation {
    pub client: &'static str,
    pub name: String,
    pub workspace: Option<String>,
}

/// How far a ledger has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position(i64);

impl Store {
    pub fn append(&self, conversation: &Conversation, entry: &Entry) -> Result<()> {
        self.atomically(|| self.append_to(self.touch(conversation)?, entry))
    }

    /// Appends a result, and logs it if it was flagged.
    pub fn record(
        &self,
        conversation: &Conversation,
        screening: &Screening,
        delivery: Delivery,
    ) -> Result<()> {
        self.atomically(|| {
            self.append(conversation, &screening.entry(delivery))?;
            if !screening.is_flagged() {
                return Ok(());
            }
            let is_removed = screening.is_cleaned() && delivery == Delivery::Cleaned;
            let event = if is_removed { Event::Removed } else { Event::Flagged };
            let detail =
                format!("{} (score {:.2})", screening.categories.join(", "), screening.risk_score);
            self.log(conversation, event, screening.tool(), &detail, None)
        })
    }

    /// The entries after `position`, which moves to the last of them.
    pub fn entries(
        &self,
        conversation: &Conversation,
        position: &mut Position,
    ) -> Result<Vec<Entry>> {
        let rows = self.rows(
            "SELECT entries.id, body FROM entries JOIN conversations ON conversation = conversations.id
             WHERE client = ? AND name = ? AND entries.id > ? ORDER BY entries.id",
            params![conversation.client, conversation.name, position.0],
            |row| Ok((Position(row.get(0)?), Entry::from_bytes(row.get_ref(1)?.as_blob()?))),
        )?;
        let last = rows.last().map_or(*position, |(last, _)| *last);
        let entries = rows.into_iter().map(|(_, entry)| entry).collect::<Result<_, _>>()?;
        *position = last;
        Ok(entries)
    }

    /// The position after everything that is stored now.
    pub fn end(&self) -> Result<Position> {
        let last = self.rows("SELECT coalesce(max(id), 0) FROM entries", [], |row| row.get(0))?;
        Ok(Position(last.into_iter().next().unwrap_or_default()))
    }

    /// Takes up a conversation that has earlier content. A fork gets a new name, and clients do not
    /// say of what, so it inherits from the latest conversation in its workspace. Content of
    /// unknown origin counts as unscreened.
    pub fn resume(&self, conversation: &Conversation) -> Result<()> {
        self.atomically(|| {
            let id = self.touch(conversation)?;
            if !self.rows("SELECT 1 FROM entries WHERE conversation = ? LIMIT 1", [id], |_| Ok(()))?.is_empty() {
                return Ok(());
            }
            let inherited = self.run(
                "INSERT INTO entries (conversation, body) SELECT ?1, body FROM entries WHERE conversation = (
                     SELECT conversation FROM entries JOIN conversations ON conversation = conversations.id
                     WHERE client = ?2 AND workspace IS ?3 ORDER BY entries.id DESC LIMIT 1)
                 ORDER BY id",
                params![id, conversation.client, conversation.workspace],
            )?;
            if inherited == 0 {
                self.append_to(id, &Entry::unscreened())?;
            }
            Ok(())
        })
    }

    /// When `client` last sent an event, as local time.
    pub fn last_seen(&self, client: &str) -> Result<Option<String>> {
        let sql = "SELECT datetime(max(seen), 'unixepoch', 'localtime') FROM conversations WHERE client = ?";
        Ok(self.rows(sql, [client], |row| row.get(0))?.pop().flatten())
    }

    pub(super) fn append_to(&self, conversation: i64, entry: &Entry) -> Result<()> {
        let sql = "INSERT INTO entries (conversation, body) VALUES (?, ?)";
        self.run(sql, params![conversation, entry.to_bytes()]).map(drop)
    }

    /// The conversation's row, marked as in use.
    pub(super) fn touch(&self, conversation: &Conversation) -> Result<i64> {
        let ids = self.rows(
            "INSERT INTO conversations (client, name, workspace, seen) VALUES (?, ?, ?, unixepoch())
             ON CONFLICT DO UPDATE SET seen = excluded.seen RETURNING id",
            params![conversation.client, conversation.name, conversation.workspace],
            |row| row.get(0),
        )?;
        ids.into_iter().next().context("the conversation was not stored")
    }
}
