//! LiteLLM's generic guardrail endpoint. It can replace texts or block, and nothing else, so any
//! other restriction becomes a block.

use std::collections::{HashMap, HashSet};

use serde_json::json;
use stanch::Source;
use stanch_guard::Delivery;
use stanch_wire::{Conversation, ToolCall, Unreadable, Value};

use crate::{refusal::Refusal, screen::Review, server::State};

enum Action {
    None,
    Block(String),
    Replace(Vec<String>),
}

pub fn litellm(state: &State, body: Value) -> Result<String, Refusal> {
    let conversation = Conversation::from_pieces(body, body.get("structured_messages"))?;
    let texts: Vec<_> = body.list("texts").map(|text| text.to_text().into_owned()).collect();
    let calls: Vec<_> = body.list("tool_calls").map(ToolCall::from_chat).collect();
    let input_type = body.text("input_type");
    body.unambiguous()?;
    let mut review = state.screener.review(&conversation)?;
    let action = match &*input_type {
        "request" => screen_request(&conversation, &mut review, &texts),
        "response" => screen_response(state, &mut review, &texts, &calls),
        _ => return Err(Unreadable::MissingField("input_type").into()),
    }?;
    state.note_review(&review);
    let answer = match action {
        Action::None => json!({"action": "NONE"}),
        Action::Block(reason) => json!({"action": "BLOCKED", "blocked_reason": reason}),
        Action::Replace(texts) => json!({"action": "GUARDRAIL_INTERVENED", "texts": texts}),
    };
    Ok(answer.to_string())
}

fn screen_request(
    conversation: &Conversation,
    review: &mut Review,
    texts: &[String],
) -> Result<Action, Refusal> {
    // `texts` has no roles and its own order, so each is matched to a message by its content.
    let parts = conversation.items.iter().flat_map(|item| &item.parts);
    let mut safe: HashMap<&str, Option<String>> = parts.map(|part| (&*part.text, None)).collect();
    for text in texts {
        if !safe.contains_key(&**text) {
            let outcome = review.screen_loose(Source::UserDirect, text)?;
            if outcome.decision.is_acted_on() {
                return Ok(Action::Block(outcome.refusal()));
            }
            safe.insert(text, outcome.replacement.clone());
        }
    }
    let mut changed: HashMap<&str, String> = HashMap::new();
    changed.extend(safe.into_iter().filter_map(|(text, safe)| Some((text, safe?))));
    changed.extend(review.replacements.iter().map(|(part, safe)| (&*part.text, safe.clone())));
    let replaceable: HashSet<&str> = texts.iter().map(String::as_str).collect();
    let cannot_enforce = !review.hidden_tools.is_empty()
        || review.forbids_tools(true) && !conversation.tools.is_empty()
        || changed.keys().any(|text| !replaceable.contains(text));
    Ok(match review.refusal() {
        Some(reason) => Action::Block(reason),
        None if cannot_enforce => {
            Action::Block("stanch blocked this request: suspected prompt injection".into())
        }
        None if changed.is_empty() => Action::None,
        None => Action::Replace(
            texts.iter().map(|text| changed.get(&**text).unwrap_or(text).clone()).collect(),
        ),
    })
}

fn screen_response(
    state: &State,
    review: &mut Review,
    texts: &[String],
    calls: &[ToolCall],
) -> Result<Action, Refusal> {
    for text in texts {
        let outcome = review.screen_loose(Source::ModelOutput, text)?;
        if outcome.decision.is_acted_on() {
            return Ok(Action::Block(outcome.refusal()));
        }
    }
    let rulings = review.rule(calls, Delivery::Cleaned)?;
    rulings.iter().for_each(|ruling| state.note_ruling(ruling));
    let held = rulings.iter().find_map(|ruling| ruling.hold());
    Ok(held.map_or(Action::None, |hold| {
        Action::Block(format!(
            "stanch held a call to {} because {}",
            hold.tool,
            hold.kind.explanation()
        ))
    }))
}
