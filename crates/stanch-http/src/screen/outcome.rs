//! What becomes of one text.

use std::{collections::BTreeSet, sync::OnceLock};

use stanch::{Decision, Error, Source};
use stanch_guard::{Call, Delivery, Entry, Guard, Screening};
use stanch_wire::{Document, Edits, Tool};

use super::Origin;

/// Stands in for a refused message that stays in the history.
pub const WITHHELD: &str = "[This message was withheld by stanch.]";

pub struct Outcome {
    pub source: Source,
    pub decision: Decision,
    pub l4_decision: Decision,
    pub risk_score: f64,
    pub categories: BTreeSet<String>,
    /// What the model gets, if not the text itself.
    pub replacement: Option<String>,
    screening: Option<Screening>,
    /// A user's words for the ledger. Many conversations never make a call, so they are indexed late.
    said: OnceLock<Entry>,
    pub(super) weight: usize,
}

impl Outcome {
    pub(super) fn new(guard: &Guard, origin: &Origin, text: &str) -> Result<Self, Error> {
        let firewall = guard.firewall();
        let (verdict, screening) = match *origin {
            Origin::Said(context) => (firewall.scan(text, &context)?, None),
            // No context of the turn goes in, so that the same result always gets the same bytes.
            Origin::Fetched(source, call, tool) => {
                let verdict = firewall.scan(text, &source.into())?;
                let (arguments, tool) = (call.parsed_arguments(), tool.map(guard_tool));
                let call = Call::new(&call.name, &arguments).with_tool(tool.as_ref());
                let screening = guard.screen_scanned(call, text, &verdict)?;
                (verdict, Some(screening))
            }
        };
        let replacement = match &screening {
            Some(screening) => screening.notice(Delivery::Cleaned).map(|notice| {
                let safe = screening.cleaned_text().or(verdict.safe_text.as_deref());
                with_notice(safe.unwrap_or(text), &notice)
            }),
            None if verdict.actions().allow_model_input => verdict.safe_text,
            None => Some(WITHHELD.to_owned()),
        };
        let replacement = replacement.filter(|replacement| replacement != text);
        // An index of words takes up to about four times the text.
        let weight = screening.as_ref().map_or(4 * text.len(), Screening::weight)
            + replacement.as_ref().map_or(0, String::len)
            + 2 * size_of::<Self>();
        Ok(Self {
            source: verdict.source,
            decision: verdict.decision,
            l4_decision: verdict.l4_decision,
            risk_score: verdict.risk_score,
            categories: verdict.findings.into_iter().map(|finding| finding.category).collect(),
            replacement,
            screening,
            said: OnceLock::new(),
            weight,
        })
    }

    /// Tells a client why this text was refused, without repeating it.
    pub fn refusal(&self) -> String {
        let categories = Vec::from_iter(self.categories.iter().cloned()).join(", ");
        let decision = self.decision;
        format!(
            "stanch blocked this message: suspected prompt injection ({decision}; {categories})"
        )
    }

    /// What the ledger should remember of `text`, whose outcome this is.
    pub(super) fn entry(&self, text: &str, delivery: Delivery) -> Entry {
        match &self.screening {
            Some(screening) => screening.entry(delivery),
            None => {
                let said = self.replacement.as_deref().unwrap_or(text);
                self.said.get_or_init(|| Entry::user(said)).clone()
            }
        }
    }
}

pub(super) fn guard_tool(tool: &Tool) -> stanch_guard::Tool {
    let schema = tool.schema.and_then(|schema| schema.parse().ok());
    stanch_guard::Tool::new(&*tool.description, schema.unwrap_or_default())
}

/// `text` with a notice for the model. JSON stays JSON, so a list goes without.
fn with_notice(text: &str, notice: &str) -> String {
    match Document::parse(text) {
        Ok(document) if document.root().is_object() => {
            let mut edits = Edits::new(document.root());
            edits.set(document.root(), "stanch_notice", serde_json::Value::from(notice));
            edits.apply().unwrap_or_default()
        }
        Ok(_) => text.to_owned(),
        Err(_) => format!("{text}\n\n{notice}"),
    }
}
