//! One proxied request: what to send upstream, and what to do with the calls that come back.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, request::Parts};
use serde_json::json;
use stanch_guard::Delivery;
use stanch_wire::{Api, Conversation, ToolCall, Unreadable, Value};

use crate::refusal::Refusal;
use crate::server::{Received, State};

const WITHDRAWN: &str = "stanch held a tool call, because tools are withdrawn after a suspected \
    prompt injection. They return with the user's next message.";
const HIDDEN: &str =
    "stanch held a call to a tool whose definition has a suspected prompt injection.";

pub(super) struct Turn {
    pub state: Arc<State>,
    pub api: Api,
    pub wants_stream: bool,
    received: Received,
}

pub(super) struct ScreenedRequest {
    /// Headers that tell the client what was done.
    pub notes: HeaderMap,
    /// The body to send, if not the original.
    pub body: Result<Option<String>, Refusal>,
}

impl Turn {
    pub async fn screen(
        state: &Arc<State>,
        api: Api,
        head: &Parts,
        received: Received,
    ) -> Result<(Self, ScreenedRequest), Refusal> {
        let job = move |state: &State, body: Value| {
            Ok((body.get("stream").is_some_and(Value::is_true), screen(state, api, body)?))
        };
        let (asks, screened) = state.with_json(received.clone(), job).await?;
        let wants_stream = asks || head.uri.path().contains(":stream");
        Ok((Self { state: state.clone(), api, wants_stream, received }, screened))
    }

    /// The notice for each call that is held. The request is read again, from the cache: most
    /// replies make no call, and need no ledger.
    pub async fn rule(&self, calls: Vec<ToolCall>) -> Result<Vec<Option<String>>, Refusal> {
        let api = self.api;
        let job = move |state: &State, body: Value| {
            let conversation = Conversation::read(api, body)?;
            let review = state.screener.review(&conversation)?;
            let is_withdrawn = review.forbids_tools(state.options.keep_tools);
            let rulings = review.rule(&calls, Delivery::Cleaned)?;
            let notices = calls.iter().zip(rulings).map(|(call, ruling)| {
                let (kind, notice) = match () {
                    () if review.hidden_tools.iter().any(|tool| tool.name == call.name) => {
                        ("hidden_tool", HIDDEN)
                    }
                    () if is_withdrawn && ruling.hold().is_none() => ("withdrawn_tools", WITHDRAWN),
                    () => {
                        state.note_ruling(&ruling);
                        return ruling.hold().map(|hold| hold.notice());
                    }
                };
                state.metrics.count_call("held");
                state.log.warn("held", json!({"kind": kind}));
                Some(notice.to_owned())
            });
            Ok(notices.collect())
        };
        self.state.with_json(self.received.clone(), job).await
    }
}

fn screen(state: &State, api: Api, body: Value) -> Result<ScreenedRequest, Refusal> {
    let in_background = body.get("background").is_some_and(Value::is_true);
    let conversation = Conversation::read(api, body)?;
    if in_background && !conversation.tools.is_empty() {
        // Its calls would be fetched later, by a request that carries no conversation.
        return Err(Unreadable::Unsupported("the tool calls of a background response").into());
    }
    let review = state.screener.review(&conversation)?;
    state.note_review(&review);
    let withdraw = review.forbids_tools(state.options.keep_tools) && !conversation.tools.is_empty();

    let mut notes = HeaderMap::new();
    notes.insert("x-stanch-decision", HeaderValue::from_static(review.decision().into()));
    if let Some(reason) = review.refusal() {
        let refusal = Refusal::new(StatusCode::BAD_REQUEST, "prompt_injection", reason);
        return Ok(ScreenedRequest { notes, body: Err(refusal) });
    }
    for (name, value, applies) in [
        ("x-stanch-tools", "withdrawn", withdraw),
        ("x-stanch-history", "partial", conversation.partial),
    ] {
        notes.extend(
            applies.then(|| (HeaderName::from_static(name), HeaderValue::from_static(value))),
        );
    }
    for (name, count) in [
        ("x-stanch-replaced-texts", review.replacements.len()),
        ("x-stanch-hidden-tools", review.hidden_tools.len()),
        ("x-stanch-unread-attachments", conversation.unread_attachments),
    ] {
        notes.extend((count > 0).then(|| (HeaderName::from_static(name), count.into())));
    }
    Ok(ScreenedRequest { notes, body: Ok(review.rewritten(withdraw)) })
}
