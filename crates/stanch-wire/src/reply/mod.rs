//! Keeps a reply's tool calls back until each has a ruling, and lets everything else through.

mod calls;
pub mod sse;
mod stream;
mod whole;

use std::{borrow::Cow, collections::VecDeque};

use self::{calls::Calls, sse::Splitter, stream::Rewriter};
use crate::{Api, Document, ToolCall, Unreadable, body::MAX_BODY_BYTES};

/// A gate for one reply, streamed or whole.
///
/// After each [`feed`](Self::feed), rule on the [`unruled`](Self::unruled) calls and send what
/// [`release`](Self::release) gives. Unless a call is held, that adds up to the bytes that came in.
pub struct ReplyGate {
    api: Api,
    splitter: Splitter,
    calls: Calls,
    rewriter: Rewriter,
    queue: VecDeque<Event>,
    queued_bytes: usize,
    /// How many events at the front of `queue` have no unfinished call before them.
    complete: usize,
}

struct Event {
    raw: Vec<u8>,
    /// It is a whole reply, and no event of a stream.
    is_whole: bool,
    /// The call that each of its fragments belongs to.
    fragments: Vec<usize>,
}

impl Event {
    fn json(&self) -> Option<Cow<'_, str>> {
        if self.is_whole { Some(stanch::decode_text(&self.raw)) } else { sse::json(&self.raw) }
    }
}

impl ReplyGate {
    /// A gate for a stream of server-sent events.
    pub fn stream(api: Api) -> Self {
        let (splitter, calls, rewriter, queue) = Default::default();
        Self { api, splitter, calls, rewriter, queue, queued_bytes: 0, complete: 0 }
    }

    /// A gate for a reply that is one JSON text.
    pub fn whole(api: Api, body: Vec<u8>) -> Result<Self, Unreadable> {
        let mut gate = Self::stream(api);
        gate.push(body, true)?;
        Ok(gate)
    }

    /// Takes the next bytes of the stream, cut anywhere.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Unreadable> {
        self.queued_bytes += chunk.len();
        if self.queued_bytes + self.calls.bytes() > MAX_BODY_BYTES {
            return Err(Unreadable::BodyTooLarge(MAX_BODY_BYTES));
        }
        self.splitter.split(chunk).into_iter().try_for_each(|raw| self.push(raw, false))
    }

    /// Ends the stream. A call that was cut short gets its ruling as it stands.
    pub fn finish(&mut self) -> Result<(), Unreadable> {
        let rest = self.splitter.take_rest();
        self.push(rest, false)?;
        self.calls.close_all();
        self.complete = self.queue.len();
        Ok(())
    }

    fn push(&mut self, raw: Vec<u8>, is_whole: bool) -> Result<(), Unreadable> {
        let mut event = Event { raw, is_whole, fragments: Vec::new() };
        let mut fragments = Vec::new();
        if let Some(json) = event.json() {
            let document = Document::parse(&json)?;
            if is_whole {
                whole::observe(self.api, document.root(), &mut self.calls)?;
            } else {
                fragments = stream::observe(self.api, document.root(), &mut self.calls)?;
            }
            document.root().unambiguous()?;
        }
        event.fragments = fragments;
        self.queue.push_back(event);
        if !self.calls.any_open() {
            self.complete = self.queue.len();
        }
        Ok(())
    }

    /// The finished calls that wait for a ruling.
    pub fn unruled(&self) -> Vec<ToolCall> {
        self.calls.unruled().map(|slot| slot.call.clone()).collect()
    }

    /// Rules on the [`unruled`](Self::unruled) calls, in order. `Some` holds a call, and gives
    /// the text that takes its place.
    pub fn rule(&mut self, notices: Vec<Option<String>>) {
        self.calls.rule(notices);
    }

    /// The bytes that may go to the client now.
    pub fn release(&mut self) -> Vec<u8> {
        let mut released = Vec::new();
        if self.calls.unruled().next().is_some() {
            return released;
        }
        for event in self.queue.drain(..std::mem::take(&mut self.complete)) {
            self.queued_bytes = self.queued_bytes.saturating_sub(event.raw.len());
            let rewrite = || {
                let json = event.json()?;
                let document = Document::parse(&json).expect("it was parsed when it came in");
                if event.is_whole {
                    return whole::rewrite(self.api, document.root(), &self.calls);
                }
                self.rewriter.rewrite(self.api, document.root(), &event.fragments, &self.calls)
            };
            match self.calls.any_held().then(rewrite).flatten() {
                Some(text) => released.extend(text.into_bytes()),
                None => released.extend(event.raw),
            }
        }
        released
    }

    /// Whether events wait behind an unfinished call, so that the client hears nothing.
    pub fn is_waiting(&self) -> bool {
        !self.queue.is_empty()
    }
}
