//! Reads a body into memory, within the limits on size, time and total memory.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use futures_util::{StreamExt, stream};
use http_body_util::BodyExt;
use stanch_wire::Unreadable;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout, timeout_at};

use crate::{capacity::Capacity, refusal::Refusal};

/// A body of which a start has been read.
pub(crate) struct Intake {
    start: Held,
    rest: Option<Body>,
    deadline: Instant,
}

/// Bytes that count against the memory budget for as long as anything refers to them.
struct Held {
    bytes: Vec<u8>,
    lease: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Intake {
    pub fn new(body: Body, capacity: &Capacity, time: Duration) -> Result<Self, Refusal> {
        let start = Held { bytes: Vec::new(), lease: capacity.reserve(0)? };
        Ok(Self { start, rest: Some(body), deadline: Instant::now() + time })
    }

    pub fn start(&self) -> &[u8] {
        &self.start.bytes
    }

    /// Reads one more piece. Tells whether there may be more.
    pub async fn advance(&mut self, capacity: &Capacity) -> Result<bool, Refusal> {
        let Some(rest) = &mut self.rest else { return Ok(false) };
        let late = |_| {
            Refusal::new(StatusCode::REQUEST_TIMEOUT, "body_timeout", "the body came too slowly")
        };
        let broken =
            |_| Refusal::new(StatusCode::BAD_REQUEST, "body_incomplete", "the body broke off");
        match timeout_at(self.deadline, rest.frame()).await.map_err(late)? {
            None => self.rest = None,
            Some(frame) => {
                let data = frame.map_err(broken)?.into_data().unwrap_or_default();
                // Memory is taken as bytes arrive, so that a promise of many costs nothing.
                self.start.lease.merge(capacity.reserve(data.len())?);
                self.start.bytes.extend_from_slice(&data);
            }
        }
        Ok(self.rest.is_some())
    }

    /// Reads the rest, unless the body is larger than `limit`. Tells whether it did.
    pub async fn complete(&mut self, capacity: &Capacity, limit: usize) -> Result<bool, Refusal> {
        loop {
            let promised = self.rest.as_ref().map_or(0, |rest| rest.size_hint().lower());
            if promised.saturating_add(self.start().len() as u64) > limit as u64 {
                return Ok(false);
            }
            if !self.advance(capacity).await? {
                return Ok(true);
            }
        }
    }

    /// The whole of a body of at most `limit` bytes.
    pub async fn into_bytes(mut self, capacity: &Capacity, limit: usize) -> Result<Bytes, Refusal> {
        let refusal = match self.complete(capacity, limit).await {
            Ok(true) => return Ok(Bytes::from_owner(self.start)),
            Ok(false) => Unreadable::BodyTooLarge(limit).into(),
            Err(refusal) => refusal,
        };
        self.discard();
        Err(refusal)
    }

    /// The body as it came, for someone else to read.
    pub fn into_body(self) -> Body {
        let start = Bytes::from_owner(self.start);
        match self.rest {
            None => start.into(),
            Some(rest) => {
                Body::from_stream(stream::iter([Ok(start)]).chain(rest.into_data_stream()))
            }
        }
    }

    pub fn discard(self) {
        self.rest.into_iter().for_each(discard);
    }
}

/// Keeps reading a refused body for a moment. Most clients finish sending before they read, and
/// would see a reset connection in place of our answer.
pub(crate) fn discard(mut body: Body) {
    tokio::spawn(timeout(Duration::from_secs(5), async move {
        while let Some(Ok(_)) = body.frame().await {}
    }));
}

/// A rewritten body, counted against the memory budget.
pub(crate) fn hold(text: String, capacity: &Capacity) -> Result<Bytes, Refusal> {
    Ok(Bytes::from_owner(Held { lease: capacity.reserve(text.len())?, bytes: text.into_bytes() }))
}

/// Every value of a header, joined with commas.
pub(crate) fn header_text(headers: &HeaderMap, name: HeaderName) -> String {
    let values =
        headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
    values.collect::<Vec<_>>().join(",")
}

/// Makes `headers` describe a rewritten body, which is plain and `length` bytes long.
pub(crate) fn describe_rewritten(headers: &mut HeaderMap, length: usize) {
    for stale in ["content-encoding", "transfer-encoding", "content-md5", "content-digest", "etag"]
    {
        headers.remove(stale);
    }
    headers.insert(header::CONTENT_LENGTH, length.into());
}
