//! The LLM proxy: screens a request, forwards it, and gates the calls in the reply.

mod relay;
mod turn;
mod upstream;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode, header, request::Parts};
use axum::response::Response;
use stanch_wire::Api;

use self::turn::Turn;
pub(super) use self::upstream::Upstream;
use super::{State, routes::TOKEN_HEADER};
use crate::{intake, refusal::Refusal};

/// How the paths end that take a body, but no prompt for a model that could follow it.
const PROMPTLESS_ENDINGS: [&str; 12] = [
    "/embeddings",
    "/moderations",
    "/rerank",
    "/audio/speech",
    "/audio/transcriptions",
    "/audio/translations",
    "/images/generations",
    "/images/edits",
    "/images/variations",
    "/cancel",
    ":embedContent",
    ":batchEmbedContents",
];

pub(super) async fn handle(state: &Arc<State>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let api = Api::from_path(head.uri.path());
    let dialect = api.unwrap_or_else(|| guess_dialect(&head.headers));
    let mut notes = HeaderMap::new();
    let answer = match admit(state, &head, api) {
        Ok(api) => forward(state, api, head, body, &mut notes).await,
        Err(refusal) => {
            intake::discard(body);
            Err(refusal)
        }
    };
    let mut response = answer.unwrap_or_else(|refusal| {
        refusal.respond(dialect.error_body(refusal.status.as_u16(), refusal.code, &refusal.message))
    });
    response.headers_mut().extend(notes);
    response
}

/// The API to screen the request as, or `None` if it needs no screening.
fn admit(state: &State, head: &Parts, api: Option<Api>) -> Result<Option<Api>, Refusal> {
    state.authorize(&head.headers, &[TOKEN_HEADER])?;
    if intake::header_text(&head.headers, header::UPGRADE)
        .to_ascii_lowercase()
        .contains("websocket")
    {
        let message = "stanch cannot screen a WebSocket; use HTTP";
        return Err(Refusal::new(StatusCode::UPGRADE_REQUIRED, "websocket", message));
    }
    // What we take a path to mean must be what the upstream takes it to mean.
    let path = head.uri.path();
    let lowercase = path.to_ascii_lowercase();
    if !path.starts_with('/')
        || ["/.", "\\", ";", "%2e", "%5c"].iter().any(|odd| lowercase.contains(odd))
    {
        return Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            "ambiguous_path",
            "the path is not in normal form",
        ));
    }
    let has_body = head.headers.contains_key(header::TRANSFER_ENCODING)
        || head.headers.get(header::CONTENT_LENGTH).is_some_and(|length| length != "0");
    match api {
        _ if !has_body && head.method != Method::POST => Ok(None),
        Some(api) => Ok(Some(api)),
        None if PROMPTLESS_ENDINGS.iter().any(|ending| path.ends_with(ending)) => Ok(None),
        None if state.options.unscanned_paths.iter().any(|prefix| path.starts_with(prefix)) => {
            Ok(None)
        }
        None => {
            let message =
                "stanch cannot screen this endpoint; to forward it anyway, pass --unscanned PATH";
            Err(Refusal::new(StatusCode::NOT_FOUND, "unscreened_endpoint", message))
        }
    }
}

async fn forward(
    state: &Arc<State>,
    api: Option<Api>,
    mut head: Parts,
    body: Body,
    notes: &mut HeaderMap,
) -> Result<Response, Refusal> {
    let upstream = state.upstream.as_ref().expect("the proxy is routed to only with an upstream");
    let received = state.receive(&head.headers, body).await?;
    let Some(api) = api else { return upstream.send(head, received.bytes).await };
    let (turn, screened) = Turn::screen(state, api, &head, received.clone()).await?;
    *notes = screened.notes;
    let body = match screened.body? {
        Some(rewritten) => {
            intake::describe_rewritten(&mut head.headers, rewritten.len());
            intake::hold(rewritten, &state.capacity)?
        }
        None => received.bytes,
    };
    let reply = upstream.send(head, body).await?;
    if reply.status().is_success() { relay::gate(turn, reply).await } else { Ok(reply) }
}

/// The error shape for a path that belongs to no known API.
fn guess_dialect(headers: &HeaderMap) -> Api {
    match () {
        () if headers.contains_key("anthropic-version") => Api::Anthropic,
        () if headers.contains_key("x-goog-api-key") => Api::Gemini,
        () => Api::Chat,
    }
}
