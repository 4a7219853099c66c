//! Passes a successful reply through its gate.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{StatusCode, header};
use axum::response::Response;
use futures_util::stream;
use http_body_util::BodyExt;
use serde_json::json;
use stanch_wire::{ReplyGate, Unreadable, body};
use tokio::time::{Instant, timeout_at};

use super::turn::Turn;
use crate::intake::{self, Intake, header_text};
use crate::refusal::Refusal;

/// How often a client hears from us while a long call is being written.
const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// A larger reply is parsed on a worker.
const SMALL_REPLY_BYTES: usize = 64 << 10;

fn bad_reply(cause: impl ToString) -> Refusal {
    let message = format!("the upstream's reply could not be checked: {}", cause.to_string());
    Refusal::new(StatusCode::BAD_GATEWAY, "upstream_unreadable", message)
}

pub(super) async fn gate(turn: Turn, reply: Response) -> Result<Response, Refusal> {
    let (mut head, body) = reply.into_parts();
    let encoding = header_text(&head.headers, header::CONTENT_ENCODING);
    let is_events =
        turn.wants_stream && !header_text(&head.headers, header::CONTENT_TYPE).contains("json");
    if is_events && body::is_identity(&encoding) {
        head.headers.remove(header::CONTENT_LENGTH);
        let relay = Relay { gate: ReplyGate::stream(turn.api), turn, upstream: Some(body) };
        return Ok(Response::from_parts(
            head,
            Body::from_stream(stream::unfold(relay, Relay::step)),
        ));
    }

    let (api, capacity) = (turn.api, &turn.state.capacity);
    let intake = Intake::new(body, capacity, turn.state.options.upstream_timeout)?;
    let bytes = intake.into_bytes(capacity, body::MAX_BODY_BYTES).await.map_err(|refusal| {
        if refusal.status.is_client_error() { bad_reply(refusal.message) } else { refusal }
    })?;
    let is_small = bytes.len() <= SMALL_REPLY_BYTES && body::is_identity(&encoding);
    let packed = bytes.clone();
    let read = move || -> Result<_, Unreadable> {
        let plain = body::decompress(&packed, &encoding, body::MAX_BODY_BYTES)?;
        if !is_events {
            return ReplyGate::whole(api, plain.into_owned());
        }
        let mut gate = ReplyGate::stream(api);
        gate.feed(&plain).and_then(|()| gate.finish()).map(|()| gate)
    };
    let mut gate = if is_small { read() } else { capacity.run(read).await? }.map_err(bad_reply)?;
    let held = rule(&turn, &mut gate).await?;
    if held == 0 {
        return Ok(Response::from_parts(head, bytes.into()));
    }
    let rewritten = gate.release();
    intake::describe_rewritten(&mut head.headers, rewritten.len());
    head.headers.insert("x-stanch-held-calls", held.into());
    Ok(Response::from_parts(head, rewritten.into()))
}

/// Rules on the calls that are ready, and tells how many of them are held.
async fn rule(turn: &Turn, gate: &mut ReplyGate) -> Result<usize, Refusal> {
    let calls = gate.unruled();
    if calls.is_empty() {
        return Ok(0);
    }
    let notices = turn.rule(calls).await?;
    let held = notices.iter().flatten().count();
    gate.rule(notices);
    Ok(held)
}

struct Relay {
    turn: Turn,
    gate: ReplyGate,
    /// `None` once the stream is over.
    upstream: Option<Body>,
}

impl Relay {
    async fn step(mut self) -> Option<(Result<Bytes, !>, Self)> {
        let bytes = match self.next().await {
            Ok(bytes) => bytes?,
            Err(refusal) => {
                // Whatever waited in the gate is never sent.
                self.upstream = None;
                self.turn.state.log.warn("stream_failed", json!({"code": refusal.code}));
                self.turn.api.error_event(refusal.code, &refusal.message).into()
            }
        };
        Some((Ok(bytes), self))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        let mut quiet_until = Instant::now() + KEEP_ALIVE;
        while let Some(upstream) = &mut self.upstream {
            let Ok(frame) = timeout_at(quiet_until, upstream.frame()).await else {
                if self.gate.is_waiting() {
                    return Ok(Some(Bytes::from_static(b": stanch is waiting for a tool call\n")));
                }
                quiet_until += KEEP_ALIVE;
                continue;
            };
            match frame {
                Some(Ok(frame)) => self.gate.feed(&frame.into_data().unwrap_or_default()),
                Some(Err(_)) => return Err(bad_reply("it broke off")),
                None => {
                    self.upstream = None;
                    self.gate.finish()
                }
            }
            .map_err(bad_reply)?;
            rule(&self.turn, &mut self.gate).await?;
            let released = self.gate.release();
            if !released.is_empty() {
                return Ok(Some(released.into()));
            }
        }
        Ok(None)
    }
}
