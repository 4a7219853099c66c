//! `/v1/guard`: may this call run, after this conversation?

use serde_json::json;
use stanch_guard::Delivery;
use stanch_wire::{Api, Conversation, ToolCall, Unreadable, Value};

use crate::{refusal::Refusal, screen::Ruling, server::State};

pub fn guard(state: &State, body: Value) -> Result<String, Refusal> {
    let call = body.get("call").map(ToolCall::from_any).filter(|call| !call.name.is_empty());
    let conversation = Conversation::read(Api::of_request(body), body)?;
    let call = call.ok_or(Unreadable::MissingField("call.name"))?;
    let review = state.screener.review(&conversation)?;
    state.note_review(&review);
    // The model has read these messages as they are.
    let ruling = review.rule(&[call], Delivery::Unchanged)?.remove(0);
    state.note_ruling(&ruling);
    let hold = match &ruling {
        Ruling::Pass => None,
        Ruling::Hold(hold) | Ruling::WouldHold(hold) => {
            let mut described = json!(hold);
            described["notice"] = hold.notice().into();
            Some(described)
        }
    };
    Ok(json!({"allow": ruling.hold().is_none(), "hold": hold}).to_string())
}
