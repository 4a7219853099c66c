//! Screens every text of a conversation, and works out what that means for this turn.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use stanch::{Context, Decision, Source};
use stanch_wire::{Conversation, Edits, Item, Kind, Part, Tool, ToolCall, Unreadable, joinings};

use super::{Deadline, Origin, Outcome, Screener, Setting, outcome::WITHHELD};
use crate::refusal::Refusal;

/// How much of two adjacent user messages is read together.
const SEAM_BYTES: usize = 400;

const MAX_TEXTS: usize = 100_000;

/// The outcomes of one conversation.
pub struct Review<'c> {
    pub(super) screener: &'c Screener,
    pub(super) conversation: &'c Conversation<'c>,
    pub(super) tools: HashMap<&'c str, &'c Tool<'c>>,
    pub(super) deadline: Deadline,
    /// In the order of reading, tool definitions first.
    pub texts: Vec<Reviewed<'c>>,
    pub replacements: Vec<(&'c Part<'c>, String)>,
    /// The tools whose definitions are poisoned.
    pub hidden_tools: Vec<&'c Tool<'c>>,
}

pub struct Reviewed<'c> {
    /// `None` for a text outside the messages, such as a tool's definition.
    pub item: Option<&'c Item<'c>>,
    pub outcome: Arc<Outcome>,
    /// It was scanned now, and not found in the cache.
    pub is_new: bool,
    /// `None` for texts that were joined only to see an attack that is split between them.
    pub(super) text: Option<Cow<'c, str>>,
}

impl Screener {
    pub fn review<'c>(&'c self, conversation: &'c Conversation<'c>) -> Result<Review<'c>, Refusal> {
        let mut review = Review {
            screener: self,
            conversation,
            tools: conversation.tools.iter().map(|tool| (&*tool.name, tool)).collect(),
            deadline: self.deadline(),
            texts: Vec::new(),
            replacements: Vec::new(),
            hidden_tools: Vec::new(),
        };
        review.screen_tools()?;
        review.screen_items()?;
        Ok(review)
    }
}

impl<'c> Review<'c> {
    fn screen(&self, setting: &Setting, text: &str) -> Result<(Arc<Outcome>, bool), Refusal> {
        if self.texts.len() >= MAX_TEXTS {
            return Err(Unreadable::TooManyFields(MAX_TEXTS).into());
        }
        self.deadline.check()?;
        Ok(self.screener.screen(setting, text)?)
    }

    fn screen_tools(&mut self) -> Result<(), Refusal> {
        for tool in &self.conversation.tools {
            if self.screen_loose(Source::ToolDescription, &tool.text())?.decision.is_acted_on() {
                self.hidden_tools.push(tool);
            }
        }
        Ok(())
    }

    /// Screens a text that is no part of the messages.
    pub fn screen_loose(&mut self, source: Source, text: &str) -> Result<Arc<Outcome>, Refusal> {
        let setting = Setting::new(Origin::Said(source.into()));
        let (outcome, is_new) = self.screen(&setting, text)?;
        self.texts.push(Reviewed { item: None, outcome: outcome.clone(), is_new, text: None });
        Ok(outcome)
    }

    fn screen_items(&mut self) -> Result<(), Refusal> {
        let Conversation { items, tools, .. } = self.conversation;
        let names: Vec<_> = tools.iter().map(|tool| tool.name.to_string()).collect();
        // Later system messages are left out: they would change the verdicts on earlier turns.
        let system = items.iter().take_while(|item| item.kind == Kind::System);
        let system_prompt = &system.map(Item::text).collect::<Vec<_>>().join("\n");
        let context = Context { available_tools: &names, system_prompt, ..Context::default() };
        let user = Setting::new(Origin::Said(context));
        let mut said_just_before = String::new();
        for item in items {
            let (source, name, call) = match &item.kind {
                Kind::User => {
                    self.screen_user(&user, item, &mut said_just_before)?;
                    continue;
                }
                Kind::System | Kind::Assistant | Kind::Call(_) => {
                    said_just_before.clear();
                    continue;
                }
                Kind::Document => (Source::RetrievedDocument, "attachment", None),
                Kind::ToolResult { tool, call } => (Source::ToolOutput, &**tool, *call),
            };
            let call = match call.map(|at| &items[at].kind) {
                Some(Kind::Call(call)) => call,
                _ => &ToolCall { name: name.to_owned(), ..ToolCall::default() },
            };
            let tool = self.tools.get(name).copied();
            self.screen_item(&Setting::new(Origin::Fetched(source, call, tool)), item)?;
        }
        Ok(())
    }

    /// Providers merge user messages that follow one another, so an attack can span them.
    fn screen_user(
        &mut self,
        user: &Setting,
        item: &'c Item<'c>,
        before: &mut String,
    ) -> Result<(), Refusal> {
        if self.screen_item(user, item)?.is_acted_on() {
            before.clear();
            return Ok(());
        }
        let text = item.text();
        if !before.is_empty() {
            for seam in joinings(&[before, &text[..text.floor_char_boundary(SEAM_BYTES)]]) {
                if self
                    .screen_joined(user, item, &seam)?
                    .is_some_and(|joined| joined.decision.is_acted_on())
                {
                    self.replace_all(item, WITHHELD);
                    before.clear();
                    return Ok(());
                }
            }
            before.push(' ');
        }
        before.push_str(&text[text.floor_char_boundary(text.len().saturating_sub(SEAM_BYTES))..]);
        before.drain(..before.floor_char_boundary(before.len().saturating_sub(SEAM_BYTES)));
        Ok(())
    }

    /// Screens each part, then what is left of them together. Gives the worst decision before the mode.
    fn screen_item(&mut self, setting: &Setting, item: &'c Item<'c>) -> Result<Decision, Refusal> {
        let mut worst = Decision::Allow;
        let mut left = Vec::new();
        if item.parts.is_empty() {
            let (outcome, is_new) = self.screen(setting, "")?;
            self.texts.push(Reviewed { item: Some(item), outcome, is_new, text: Some("".into()) });
        }
        for part in &item.parts {
            let (outcome, is_new) = self.screen(setting, &part.text)?;
            worst = worst.max(outcome.l4_decision);
            self.replacements.extend(outcome.replacement.clone().map(|safe| (part, safe)));
            left.push(outcome.clone());
            let text = Some(Cow::Borrowed(&*part.text));
            self.texts.push(Reviewed { item: Some(item), outcome, is_new, text });
        }
        let left: Vec<&str> = (item.parts.iter().zip(&left))
            .map(|(part, outcome)| match &outcome.replacement {
                Some(safe) if outcome.decision.is_acted_on() => safe,
                _ => &*part.text,
            })
            .collect();
        for joined in joinings(&left) {
            if let Some(outcome) = self.screen_joined(setting, item, &joined)? {
                worst = worst.max(outcome.l4_decision);
                if let Some(safe) = &outcome.replacement {
                    self.replace_all(item, safe);
                    break;
                }
            }
        }
        Ok(worst)
    }

    /// The outcome of joined texts, if it calls for action.
    fn screen_joined(
        &mut self,
        setting: &Setting,
        item: &'c Item<'c>,
        text: &str,
    ) -> Result<Option<Arc<Outcome>>, Refusal> {
        let (outcome, is_new) = self.screen(setting, text)?;
        Ok(outcome.l4_decision.is_acted_on().then(|| {
            self.texts.push(Reviewed {
                item: Some(item),
                outcome: outcome.clone(),
                is_new,
                text: None,
            });
            outcome
        }))
    }

    fn replace_all(&mut self, item: &'c Item<'c>, text: &str) {
        let texts = Part::spread(text).map(str::to_owned);
        self.replacements.extend(item.parts.iter().zip(texts));
    }

    /// The outcomes of the user's latest message, and of all that came with it or after it.
    fn this_turn(&self) -> impl Iterator<Item = (&'c Item<'c>, &Outcome)> {
        let latest = self.conversation.items.iter().rfind(|item| item.kind == Kind::User);
        let start = latest.map_or(0, |item| item.message);
        (self.texts.iter())
            .filter_map(|text| Some((text.item?, &*text.outcome)))
            .filter(move |(item, _)| item.message >= start)
    }

    /// The most severe decision on this turn and on the tools.
    pub fn decision(&self) -> Decision {
        let loose = self.texts.iter().filter(|text| text.item.is_none()).map(|text| &*text.outcome);
        let outcomes = self.this_turn().map(|(_, outcome)| outcome).chain(loose);
        outcomes.map(|outcome| outcome.decision).max().unwrap_or_default()
    }

    /// Why the request must be refused, if it must. Only the user's latest message can cause
    /// that. Clients resend the history, so any other text is replaced instead.
    pub fn refusal(&self) -> Option<String> {
        let (_, outcome) = (self.this_turn())
            .filter(|(item, outcome)| {
                item.kind == Kind::User && !outcome.decision.actions().allow_model_input
            })
            .max_by_key(|(_, outcome)| outcome.decision)?;
        Some(outcome.refusal())
    }

    /// Whether a decision on this turn forbids tools. With `keep_after_cleaning`, a result whose
    /// passage was removed does not count.
    pub fn forbids_tools(&self, keep_after_cleaning: bool) -> bool {
        self.this_turn().any(|(item, outcome)| {
            !outcome.decision.actions().allow_tools
                && (item.kind == Kind::User || !keep_after_cleaning)
        })
    }

    /// The request with every decision applied, if that changes it.
    pub fn rewritten(&self, withdraw_tools: bool) -> Option<String> {
        let mut edits = Edits::new(self.conversation.request());
        self.replacements.iter().for_each(|(part, text)| part.write(&mut edits, text));
        if withdraw_tools || !self.hidden_tools.is_empty() {
            self.conversation.restrict_tools(&mut edits, &self.hidden_tools, withdraw_tools);
        }
        edits.apply()
    }
}
