//! Streamable HTTP on both sides. Headers and statuses pass through, so the client keeps its own
//! session and credentials.

use std::{
    borrow::Cow,
    collections::HashMap,
    net::TcpListener,
    sync::{Arc, Mutex},
};

use anyhow::{Result, ensure};
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use futures_util::stream;
use stanch_wire::sse;
use tokio::task::block_in_place;

use super::{
    MAX_MESSAGE_BYTES, Remote,
    remote::{Events, SESSION_HEADER, is_loopback, is_stream, whole_body},
    too_large,
};
use crate::{
    Proxy, Session,
    relay::{error_reply, locked},
};

/// Past this many sessions, those with no open request or stream are forgotten.
const IDLE_SESSIONS: usize = 256;
const OWN_HEADERS: [&str; 9] = [
    "host",
    "origin",
    "connection",
    "keep-alive",
    "upgrade",
    "content-length",
    "transfer-encoding",
    "accept-encoding",
    "location",
];

struct Listener {
    remote: Remote,
    proxy: Arc<Proxy>,
    sessions: Mutex<HashMap<HeaderValue, Arc<Session>>>,
}

impl Remote {
    /// Serves this server to local clients on `socket`, at any path.
    pub fn relay_http(self, proxy: Proxy, socket: TcpListener) -> Result<()> {
        ensure!(
            socket.local_addr()?.ip().is_loopback(),
            "the proxy has no login of its own, so it listens on loopback only"
        );
        socket.set_nonblocking(true)?;
        let listener =
            Listener { remote: self, proxy: Arc::new(proxy), sessions: Mutex::default() };
        let router = Router::new().fallback(handle).with_state(Arc::new(listener));
        tokio::runtime::Runtime::new()?.block_on(async {
            let socket = tokio::net::TcpListener::from_std(socket)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            Ok(axum::serve(socket, router).await?)
        })
    }
}

async fn handle(State(listener): State<Arc<Listener>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    // A web page must not reach us, not even by pointing its own name at this machine.
    let is_local = |value: &HeaderValue| {
        Uri::try_from(value.as_bytes()).is_ok_and(|uri| uri.host().is_some_and(is_loopback))
    };
    if ![header::ORIGIN, header::HOST]
        .iter()
        .all(|name| head.headers.get_all(name).iter().all(is_local))
    {
        return json(StatusCode::FORBIDDEN, error_reply("null", "only local clients are served"));
    }
    let Ok(body) = to_bytes(body, MAX_MESSAGE_BYTES).await else {
        return json(StatusCode::PAYLOAD_TOO_LARGE, error_reply("null", &too_large()));
    };
    let mut exchange = Exchange {
        session: listener.session(&head.headers, &head.method),
        remote: listener.remote.clone(),
        headers: passed_on(head.headers),
        opened: Vec::new(),
        own_replies: None,
        is_resumable: false,
    };
    let mut forward = String::new();
    if head.method == Method::POST {
        let text = stanch::decode_text(&body);
        let routed = block_in_place(|| exchange.session.from_client(&text));
        match routed.forward {
            Some(message) => forward = message.into_owned(),
            None => return json(StatusCode::OK, routed.reply.unwrap_or_default()),
        }
        (exchange.opened, exchange.own_replies) = (routed.opened, routed.reply);
    }
    match exchange.remote.send(head.method, exchange.headers.clone(), forward).await {
        Ok(response) => exchange.respond(response).await,
        Err(error) => json(StatusCode::BAD_GATEWAY, exchange.failure(&format!("{error:#}"))),
    }
}

impl Listener {
    /// A request with no session has ids of its own.
    fn session(&self, headers: &HeaderMap, method: &Method) -> Arc<Session> {
        let fresh = || Arc::new(Session::new(self.proxy.clone()));
        let Some(id) = headers.get(SESSION_HEADER) else { return fresh() };
        let mut sessions = locked(&self.sessions);
        if sessions.len() > IDLE_SESSIONS {
            sessions.retain(|_, session| Arc::strong_count(session) > 1);
        }
        match *method {
            Method::DELETE => sessions.remove(id).unwrap_or_else(fresh),
            _ => sessions.entry(id.clone()).or_insert_with(fresh).clone(),
        }
    }
}

/// One HTTP request on its way.
struct Exchange {
    session: Arc<Session>,
    remote: Remote,
    headers: HeaderMap,
    opened: Vec<String>,
    /// Our answers to the held calls of a batch.
    own_replies: Option<String>,
    /// The client may come back for the answers, on another stream.
    is_resumable: bool,
}

impl Exchange {
    async fn respond(mut self, response: reqwest::Response) -> Response {
        let (status, headers) = (response.status(), passed_on(response.headers().clone()));
        if is_stream(&response) {
            let events = stream::unfold(Some((self, Events::new(response))), |state| async {
                let (mut exchange, mut events) = state?;
                let (text, has_more) = exchange.next_event(&mut events).await;
                Some((Ok::<_, !>(text), has_more.then_some((exchange, events))))
            });
            return (status, headers, Body::from_stream(events)).into_response();
        }
        let screened = match whole_body(response).await {
            Ok(body) if body.is_empty() && self.opened.is_empty() => {
                return (status, headers, Body::empty()).into_response();
            }
            Ok(body) => self.screen(&body).await.map(|forward| forward.map(Cow::into_owned)),
            Err(error) => Err(error),
        };
        let body = match screened {
            Ok(Some(body)) => body,
            Err(error) if status.is_success() => self.failure(&format!("{error:#}")),
            _ => self
                .failure(&format!("the server answered with HTTP status {status}, and no reply")),
        };
        let body = match self.own_replies.take() {
            Some(own) => format!("[{},{}]", without_brackets(&own), without_brackets(&body)),
            None => body,
        };
        (status, headers, [(header::CONTENT_TYPE, "application/json")], body).into_response()
    }

    /// What to send next, and whether more may follow.
    async fn next_event(&mut self, events: &mut Events) -> (String, bool) {
        if let Some(own) = self.own_replies.take() {
            return (sse::event("message", &own), true);
        }
        let reason = match events.next().await {
            Ok(Some(event)) => match self.screen_event(&event).await {
                Ok(event) => {
                    self.is_resumable = events.last_id.is_some();
                    return (event, true);
                }
                Err(error) => format!("{error:#}"),
            },
            Ok(None) if self.is_resumable => return (String::new(), false),
            Ok(None) => "the server gave no answer".to_owned(),
            Err(error) => format!("{error:#}"),
        };
        let errors = self.session.fail(Some(&self.opened), &reason);
        (errors.iter().map(|error| sse::event("message", error)).collect(), false)
    }

    async fn screen_event(&self, event: &str) -> Result<String> {
        let lines = || event.split(['\r', '\n']).filter(|line| !line.is_empty());
        let data =
            |line: &&str| line.strip_prefix("data:").is_some_and(|data| !data.trim().is_empty());
        let frame =
            || lines().filter(|line| !data(line)).flat_map(|line| [line, "\n"]).collect::<String>();
        Ok(match sse::json(event.as_bytes()) {
            None if !lines().any(|line| data(&line)) => event.to_owned(),
            None => String::new(),
            Some(json) => match self.screen(&json).await? {
                Some(Cow::Borrowed(_)) => event.to_owned(),
                Some(Cow::Owned(json)) => frame() + &sse::event("", &json),
                None => String::new(),
            },
        })
    }

    async fn screen<'a>(&self, json: &'a str) -> Result<Option<Cow<'a, str>>> {
        let routed = block_in_place(|| self.session.from_server(json))?;
        if let Some(reply) = routed.reply {
            let mut headers = self.headers.clone();
            headers.insert(
                header::ACCEPT,
                HeaderValue::from_static("application/json, text/event-stream"),
            );
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
            self.remote.send(Method::POST, headers, reply).await?;
        }
        Ok(routed.forward)
    }

    fn failure(&self, reason: &str) -> String {
        match self.session.fail(Some(&self.opened), reason).as_slice() {
            [] => error_reply("null", reason),
            [error] => error.clone(),
            errors => format!("[{}]", errors.join(",")),
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if !self.is_resumable {
            self.session.fail(Some(&self.opened), "the client has left");
        }
    }
}

fn passed_on(mut headers: HeaderMap) -> HeaderMap {
    OWN_HEADERS.iter().for_each(|name| drop(headers.remove(*name)));
    headers
}

fn without_brackets(json: &str) -> &str {
    json.trim().strip_circumfix('[', ']').unwrap_or(json)
}

fn json(status: StatusCode, body: String) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}
