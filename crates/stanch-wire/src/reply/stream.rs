//! Calls that arrive in fragments, and the events that replace a held one.

use std::collections::HashSet;

use serde_json::json;

use super::calls::{Calls, Place};
use super::{sse, whole};
use crate::{Api, Edits, ToolCall, Unreadable, Value};

fn number(holder: Value, key: &'static str) -> u64 {
    holder.text(key).parse().unwrap_or_default()
}

/// The call fragments in a Chat Completions choice.
fn chat_fragments(choice: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let delta = choice.get("delta").into_iter();
    delta.flat_map(|delta| delta.list("tool_calls").chain(delta.get("function_call")))
}

/// Adds an event to `calls`, and gives the call that each of its fragments belongs to.
pub(super) fn observe(api: Api, event: Value, calls: &mut Calls) -> Result<Vec<usize>, Unreadable> {
    whole::observe(api, event, calls)?;
    match api {
        Api::Chat => observe_chat(event, calls),
        Api::Anthropic => observe_anthropic(event, calls).map(Vec::from_iter),
        Api::Responses => observe_responses(event, calls).map(Vec::from_iter),
        Api::Gemini => Ok(Vec::new()),
    }
}

fn observe_chat(event: Value, calls: &mut Calls) -> Result<Vec<usize>, Unreadable> {
    let mut fragments = Vec::new();
    for choice in event.list("choices") {
        let choice_index = number(choice, "index");
        for fragment in chat_fragments(choice) {
            let place = (choice_index, number(fragment, "index"));
            let piece = ToolCall::from_chat(fragment);
            // Some servers give every call the same index, and tell them apart by id.
            let continues = |&at: &usize| {
                piece.name.is_empty() || piece.id.is_empty() || calls.slots[at].call.id == piece.id
            };
            let at = match calls.at(place).filter(continues) {
                Some(at) => {
                    let call = calls.slots[at].reopen();
                    call.arguments += &piece.arguments;
                    if call.name != piece.name {
                        call.name += &piece.name;
                    }
                    at
                }
                None => calls.add(piece, Some(place))?,
            };
            fragments.push(at);
        }
        if !choice.text("finish_reason").is_empty() {
            let made = calls.slots.iter_mut().filter(|slot| slot.choice() == Some(choice_index));
            made.for_each(|slot| slot.open = false);
        }
    }
    Ok(fragments)
}

fn observe_anthropic(event: Value, calls: &mut Calls) -> Result<Option<usize>, Unreadable> {
    let place = (0, number(event, "index"));
    if let Some(mut call) = event.get("content_block").and_then(ToolCall::from_anthropic) {
        if call.arguments == "{}" {
            call.arguments.clear();
        }
        return calls.add(call, Some(place)).map(Some);
    }
    let Some(at) = event.get("index").and(calls.at(place)) else { return Ok(None) };
    match event.get("delta") {
        Some(delta) => calls.slots[at].reopen().arguments += &delta.text("partial_json"),
        None => calls.slots[at].open = false,
    }
    Ok(Some(at))
}

fn observe_responses(event: Value, calls: &mut Calls) -> Result<Option<usize>, Unreadable> {
    let place: Place = (0, number(event, "output_index"));
    let kind = event.text("type");
    let known = event.get("output_index").and(calls.at(place));
    let Some(call) = event.get("item").and_then(ToolCall::from_responses) else {
        if let Some(at) = known.filter(|_| kind.ends_with(".delta")) {
            calls.slots[at].reopen().arguments += &event.text("delta");
        }
        return Ok(known.filter(|_| event.get("item").is_none()));
    };
    let at = match known.filter(|&at| calls.slots[at].open) {
        Some(at) => {
            *calls.slots[at].reopen() = call;
            at
        }
        None => calls.add(call, Some(place))?,
    };
    calls.slots[at].open = kind != "response.output_item.done";
    Ok(Some(at))
}

/// Rewrites the events of a stream in which a call is held.
#[derive(Default)]
pub(super) struct Rewriter {
    /// The held calls whose notice has been sent.
    announced: HashSet<usize>,
    /// How many more events we have sent than the Responses API has.
    surplus: i64,
}

impl Rewriter {
    /// What to send in place of `event`, if it must change.
    pub fn rewrite(
        &mut self,
        api: Api,
        event: Value,
        fragments: &[usize],
        calls: &Calls,
    ) -> Option<String> {
        let mut edits = Edits::new(event);
        whole::edit(api, event, calls, &mut edits);
        let held = fragments.first().and_then(|&at| Some((at, calls.slots[at].notice()?)));
        match (api, held) {
            (Api::Chat, _) => self.edit_chat(event, fragments, calls, &mut edits),
            (_, Some((at, notice))) => {
                let events = match api {
                    _ if !self.announced.insert(at) => Vec::new(),
                    Api::Anthropic => anthropic_text(number(event, "index"), notice),
                    _ => responses_text(event, &calls.slots[at].call, notice),
                };
                return Some(self.in_place_of(event, events));
            }
            (Api::Anthropic, None) if calls.all_held(0) => {
                whole::end_turn(&mut edits, event.get("delta").unwrap_or(event));
            }
            _ => {}
        }
        if let Some(sequence) = self.sequence_number(event).filter(|_| self.surplus != 0) {
            edits.set(event, "sequence_number", sequence);
        }
        let is_named = matches!(api, Api::Anthropic | Api::Responses);
        let name = if is_named { event.text("type") } else { "".into() };
        edits.apply().map(|json| sse::event(&name, &json))
    }

    fn sequence_number(&self, event: Value) -> Option<i64> {
        Some(event.text("sequence_number").parse::<i64>().ok()?.saturating_add(self.surplus))
    }

    fn in_place_of(&mut self, replaced: Value, events: Vec<serde_json::Value>) -> String {
        let mut text = String::new();
        for mut event in events {
            if let Some(sequence) = self.sequence_number(replaced) {
                event["sequence_number"] = sequence.into();
            }
            self.surplus += 1;
            text += &sse::event(event["type"].as_str().unwrap_or_default(), &event.to_string());
        }
        self.surplus -= 1;
        text
    }

    fn edit_chat<'a>(
        &mut self,
        event: Value<'a>,
        fragments: &[usize],
        calls: &Calls,
        edits: &mut Edits<'a>,
    ) {
        let mut fragments = fragments.iter().copied();
        for choice in event.list("choices") {
            let choice_index = number(choice, "index");
            let (mut held, mut notices) = (Vec::new(), Vec::new());
            for (fragment, at) in chat_fragments(choice).zip(&mut fragments) {
                if let Some(notice) = calls.slots[at].notice() {
                    held.push(fragment);
                    // Text may have gone before, in an earlier event.
                    notices.extend(self.announced.insert(at).then(|| format!("\n\n{notice}")));
                } else if let Some(index) = fragment.get("index") {
                    // Clients use the index as a position, so it must leave no gap.
                    let before = calls.slots[..at].iter().filter(|slot| slot.notice().is_none());
                    let before = before.filter(|slot| slot.choice() == Some(choice_index));
                    edits.replace(index, before.count());
                }
            }
            if let Some(delta) = choice.get("delta") {
                whole::remove_chat_calls(edits, delta, &held, notices.iter().map(String::as_str));
            }
            if calls.all_held(choice_index) {
                whole::end_turn(edits, choice);
            }
        }
    }
}

fn anthropic_text(index: u64, text: &str) -> Vec<serde_json::Value> {
    let (block, delta) =
        (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}));
    vec![
        json!({"type": "content_block_start", "index": index, "content_block": block}),
        json!({"type": "content_block_delta", "index": index, "delta": delta}),
        json!({"type": "content_block_stop", "index": index}),
    ]
}

fn responses_text(replaced: Value, call: &ToolCall, text: &str) -> Vec<serde_json::Value> {
    let item = whole::responses_message(call, text);
    let mut empty_item = item.clone();
    empty_item["content"] = json!([]);
    empty_item["status"] = "in_progress".into();
    let empty_part = json!({"type": "output_text", "text": "", "annotations": []});
    let mut events = vec![
        json!({"type": "response.output_item.added", "item": empty_item}),
        json!({"type": "response.content_part.added", "part": empty_part}),
        json!({"type": "response.output_text.delta", "delta": text, "logprobs": []}),
        json!({"type": "response.output_text.done", "text": text, "logprobs": []}),
        json!({"type": "response.content_part.done", "part": item["content"][0]}),
        json!({"type": "response.output_item.done", "item": item}),
    ];
    for event in &mut events {
        event["output_index"] = number(replaced, "output_index").into();
        if event.get("item").is_none() {
            event["item_id"] = item["id"].clone();
            event["content_index"] = 0.into();
        }
    }
    events
}
