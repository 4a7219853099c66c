//! Runs the guard on calls, with a ledger rebuilt from the request.

use stanch_guard::{Call, Delivery, Entry, Ledger};
use stanch_wire::{Kind, ToolCall};

pub use stanch_guard::Ruling;

use super::{Review, outcome::guard_tool};
use crate::refusal::Refusal;

impl Review<'_> {
    /// Rules on each of `calls`. `delivery` tells whether the model got the replacements.
    pub fn rule(&self, calls: &[ToolCall], delivery: Delivery) -> Result<Vec<Ruling>, Refusal> {
        let system = self.conversation.items.iter().filter(|item| item.kind == Kind::System);
        let read =
            self.texts.iter().filter_map(|reviewed| match (&reviewed.text, &reviewed.item?.kind) {
                (None, Kind::User) => None,
                (text, _) => {
                    Some(reviewed.outcome.entry(text.as_deref().unwrap_or_default(), delivery))
                }
            });
        let ledger: Ledger = system.map(|item| Entry::operator(&item.text())).chain(read).collect();
        let check = |call: &ToolCall| {
            let arguments = call.parsed_arguments();
            let tool = self.tools.get(&*call.name).copied().map(guard_tool);
            let call = Call::new(&call.name, &arguments).with_tool(tool.as_ref());
            self.deadline.check()?;
            Ok(self.screener.guard.check(&ledger, call)?)
        };
        calls.iter().map(check).collect()
    }
}
