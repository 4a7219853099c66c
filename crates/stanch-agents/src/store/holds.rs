//! Held calls, and their approval.

use anyhow::{Context, Result, ensure};
use rusqlite::params;
use stanch_guard::{Call, Entry, Guard, Ledger, Ruling};

use super::{Conversation, Event, PinChange, Position, Store};

/// Something that waits for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pending {
    Call { tool: String, reason: String },
    Definition(PinChange),
}

impl Store {
    /// Rules on `call`, remembers a hold and uses up an approval. `ledger` was read up to `position`.
    pub fn check(
        &self,
        guard: &Guard,
        conversation: &Conversation,
        (ledger, mut position): (&Ledger, Position),
        call: Call,
    ) -> Result<Ruling> {
        let ruling = guard.check(ledger, call)?;
        match &ruling {
            Ruling::Pass if ledger.is_approved(&call.id()) => self.atomically(|| {
                // Two processes may have read the same approval.
                let mut latest = ledger.clone();
                self.entries(conversation, &mut position)?.into_iter().for_each(|entry| latest.push(entry));
                ensure!(latest.is_approved(&call.id()), "its approval has been used");
                self.append(conversation, &Entry::approval_used(&call.id()))
            })?,
            Ruling::Pass => {}
            Ruling::WouldHold(hold) => self.log(conversation, Event::WouldHold, &hold.tool, &hold.reason, None)?,
            Ruling::Hold(hold) => self.atomically(|| {
                self.run(
                    "REPLACE INTO holds (id, conversation, tool, reason, time) VALUES (?, ?, ?, ?, unixepoch())",
                    params![hold.id, self.touch(conversation)?, hold.tool, hold.reason],
                )?;
                self.log(conversation, Event::Held, &hold.tool, &hold.reason, Some(&hold.id))
            })?,
        }
        Ok(ruling)
    }

    pub fn pending(&self, id: &str) -> Result<Option<Pending>> {
        let mut calls = self.rows("SELECT tool, reason FROM holds WHERE id = ?", [id], |row| {
            Ok(Pending::Call { tool: row.get(0)?, reason: row.get(1)? })
        })?;
        Ok(calls.pop().or(self.pin_change(id)?.map(Pending::Definition)))
    }

    /// Lets a held call run once, or accepts a tool's definition. Only a person may cause this.
    pub fn approve(&self, id: &str) -> Result<()> {
        self.atomically(|| {
            self.pending(id)?.with_context(|| format!("nothing is held under the id {id}"))?;
            self.run(
                "INSERT INTO log (time, client, conversation, event, tool, detail, hold)
                 SELECT unixepoch(), client, conversation, ?2, tool, '', hold FROM log
                 WHERE hold = ?1 ORDER BY id DESC LIMIT 1",
                [id, Event::Approved.into()],
            )?;
            for conversation in
                self.rows("DELETE FROM holds WHERE id = ? RETURNING conversation", [id], |row| {
                    row.get(0)
                })?
            {
                self.append_to(conversation, &Entry::approval(id))?;
            }
            self.accept_pin_change(id)
        })
    }
}
