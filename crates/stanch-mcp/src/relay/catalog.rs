//! The server's tools: pinned when first seen, and hidden if poisoned or changed.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use stanch::{Mode, Source};
use stanch_agents::store::{Event, PinChange};
use stanch_guard::{Call, Hints, Output, Tool};

use super::{Proxy, locked};

#[derive(Default)]
pub(super) struct Catalog {
    shown: HashMap<String, Arc<Known>>,
    /// The id under which each hidden tool waits for approval.
    hidden: HashMap<String, String>,
}

pub(super) struct Known {
    pub tool: Tool,
    pub output_schema: Value,
}

impl Catalog {
    pub fn get(&self, name: &str) -> Option<Arc<Known>> {
        self.shown.get(name).cloned()
    }

    pub fn hidden_under(&self, name: &str) -> Option<String> {
        self.hidden.get(name).cloned()
    }
}

impl Proxy {
    /// Whether the client may see the tool with this `definition`.
    pub(super) fn admits(&self, definition: &Value) -> Result<bool> {
        let name = definition["name"].as_str().context("a tool has no name")?;
        let mut sorted = definition.clone();
        sorted.sort_all_objects();
        let offered = format!("{sorted:#}");
        let pin = locked(&self.history).store.pin(&self.server, name)?;
        let is_pinned = pin.as_ref().map(|pin| pin.definition == offered);

        let mut objection =
            (is_pinned == Some(false)).then(|| "Its definition has changed.".to_owned());
        if !pin.as_ref().is_some_and(|pin| pin.is_approved && pin.definition == offered) {
            let screening = self.guard.screen_from(
                Source::ToolDescription,
                Call::named(name),
                Output::Json(definition),
            )?;
            if screening.is_flagged() {
                let kinds = screening.categories.join(", ");
                objection =
                    Some(format!("Its definition has a suspected prompt injection ({kinds})."));
            }
        }

        let history = locked(&self.history);
        if let Some(reason) = objection {
            let id = Call::new(&self.server, &json!([offered])).id();
            let is_enforced = self.guard.firewall().settings().mode != Mode::Monitor;
            let event = if is_enforced { Event::Hidden } else { Event::WouldHold };
            let change = PinChange { tool: name.to_owned(), pinned: None, offered };
            history.store.hold_definition(
                &history.conversation,
                &self.server,
                (&id, &change),
                (event, &reason),
            )?;
            if is_enforced {
                drop(history);
                locked(&self.catalog).hidden.insert(name.to_owned(), id);
                return Ok(false);
            }
        } else if is_pinned.is_none() {
            history.store.pin_first(&self.server, name, &offered)?;
        }
        drop(history);

        let mut catalog = locked(&self.catalog);
        catalog.hidden.remove(name);
        catalog.shown.insert(name.to_owned(), Arc::new(known(definition)));
        Ok(true)
    }
}

fn known(definition: &Value) -> Known {
    let hint = |name: &str| definition["annotations"][name].as_bool();
    let description = definition["description"].as_str().unwrap_or_default();
    let hints = Hints { read_only: hint("readOnlyHint"), destructive: hint("destructiveHint") };
    let tool = Tool { hints, ..Tool::new(description, definition["inputSchema"].clone()) };
    Known { tool, output_schema: definition["outputSchema"].clone() }
}
