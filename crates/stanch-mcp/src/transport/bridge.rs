//! A client on our stdio, and a server over Streamable HTTP. Here we are the HTTP client.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Result, bail};
use reqwest::{
    Method, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue},
};
use serde_json::Value;
use stanch_wire::sse;
use tokio::{runtime::Builder, task::JoinHandle, time};

use super::{
    Remote, lines,
    mirror::{self, VERSION_HEADER},
    remote::{Events, SESSION_HEADER, is_stream, whole_body},
};
use crate::{Proxy, Session, relay::locked};

/// How long a notification, or the last replies after the client has left, may take.
const GRACE: Duration = Duration::from_secs(5);
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

struct Bridge {
    remote: Remote,
    session: Session,
    /// The session's id and protocol version, from the handshake.
    agreed: Mutex<HeaderMap>,
}

impl Remote {
    /// Relays between standard input and output and this server, until the client leaves.
    pub fn relay_stdio(self, proxy: Proxy) -> Result<()> {
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let bridge = Arc::new(Bridge {
            remote: self,
            session: Session::new(Arc::new(proxy)),
            agreed: Mutex::default(),
        });
        let mut requests = HashMap::<String, JoinHandle<()>>::new();
        lines::read_client(&bridge.session, |text, opened| {
            let message: Value = serde_json::from_str(text).unwrap_or_default();
            requests.retain(|_, request| !request.is_finished());
            if message["method"] == "notifications/cancelled" {
                requests
                    .remove(&message["params"]["requestId"].to_string())
                    .inspect(|request| request.abort());
                // Without a session, closing the stream is all that cancelling takes.
                if locked(&bridge.agreed).is_empty() {
                    return;
                }
            }
            let (first_id, is_opening) =
                (opened.first().cloned(), message["method"] == "initialize");
            let is_ready = message["method"] == "notifications/initialized";
            let request = runtime.spawn(bridge.clone().post(text.to_owned(), message, opened));
            match first_id {
                Some(id) if !is_opening => drop(requests.insert(id, request)),
                // What follows may depend on the handshake, or on this notification.
                _ => drop(runtime.block_on(async { time::timeout(GRACE, request).await })),
            }
            if is_ready {
                runtime.spawn(bridge.clone().listen());
            }
        })?;
        runtime.block_on(async {
            let _ =
                time::timeout(GRACE, futures_util::future::join_all(requests.into_values())).await;
            lines::to_client(
                bridge.session.fail(None, "the server did not answer before the client left"),
            );
            if locked(&bridge.agreed).contains_key(SESSION_HEADER) {
                let _ = time::timeout(
                    GRACE,
                    bridge.remote.send(Method::DELETE, bridge.headers(), String::new()),
                )
                .await;
            }
        });
        runtime.shutdown_background();
        Ok(())
    }
}

impl Bridge {
    fn headers(&self) -> HeaderMap {
        let mut headers = locked(&self.agreed).clone();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers
    }

    async fn post(self: Arc<Self>, text: String, message: Value, opened: Vec<String>) {
        let reason = match self.exchange(text, &message, &opened).await {
            Ok(()) => "the server gave no answer".to_owned(),
            Err(error) => format!("{error:#}"),
        };
        lines::to_client(self.session.fail(Some(&opened), &reason));
    }

    async fn exchange(&self, text: String, message: &Value, opened: &[String]) -> Result<()> {
        let is_opening = message["method"] == "initialize";
        if is_opening {
            locked(&self.agreed).clear();
        }
        let mut headers = self.headers();
        headers.extend(mirror::headers(self.session.proxy(), message).unwrap_or_default());
        let response = self.remote.send(Method::POST, headers, text).await?;
        if let Some(id) = response.headers().get(SESSION_HEADER).filter(|_| is_opening) {
            locked(&self.agreed).insert(SESSION_HEADER, id.clone());
        }
        let status = response.status();
        if !is_stream(&response) {
            let body = whole_body(response).await?;
            return match (status.is_success(), opened) {
                (true, []) => Ok(()),
                (true, _) => self.deliver(&body, is_opening).await,
                (false, _) => self.refused(status, &body, opened).await,
            };
        }
        let mut events = Events::new(response);
        loop {
            let outcome = self.deliver_events(&mut events, opened, is_opening).await;
            // A server may close a stream early, and expect us to come back for the rest.
            let Some(id) = events.last_id.take().filter(|_| self.session.waits_for(opened)) else {
                return outcome;
            };
            time::sleep(RECONNECT_PAUSE).await;
            events = Events::new(self.stream(Some(&id)).await?);
        }
    }

    /// An HTTP refusal often has a JSON-RPC error with no id. The client needs its code.
    async fn refused(&self, status: StatusCode, body: &str, opened: &[String]) -> Result<()> {
        let reply: Value = serde_json::from_str(body).unwrap_or_default();
        match opened {
            [id] if reply["error"]["code"].is_i64() => {
                self.deliver(
                    &format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, reply["error"]),
                    false,
                )
                .await
            }
            _ => bail!("the server answered with HTTP status {status}"),
        }
    }

    /// Relays what the server sends unasked, for as long as it offers a stream.
    async fn listen(self: Arc<Self>) {
        let mut last_id = None;
        while let Ok(response) = self.stream(last_id.as_deref()).await {
            let mut events = Events::new(response);
            let _ = self.deliver_events(&mut events, &[], false).await;
            last_id = events.last_id.or(last_id);
            time::sleep(RECONNECT_PAUSE).await;
        }
    }

    async fn stream(&self, last_id: Option<&str>) -> Result<Response> {
        let mut headers = self.headers();
        if let Some(id) = last_id {
            headers.insert("last-event-id", id.parse()?);
        }
        let response = self.remote.send(Method::GET, headers, String::new()).await?;
        anyhow::ensure!(
            response.status().is_success() && is_stream(&response),
            "the server closed its stream"
        );
        Ok(response)
    }

    async fn deliver_events(
        &self,
        events: &mut Events,
        opened: &[String],
        is_opening: bool,
    ) -> Result<()> {
        while (opened.is_empty() || self.session.waits_for(opened))
            && let Some(event) = events.next().await?
        {
            if let Some(json) = sse::json(event.as_bytes()) {
                self.deliver(json.trim(), is_opening).await?;
            }
        }
        Ok(())
    }

    async fn deliver(&self, json: &str, is_opening: bool) -> Result<()> {
        if is_opening
            && let Ok(reply) = serde_json::from_str::<Value>(json)
            && let Some(Ok(version)) = reply["result"]["protocolVersion"].as_str().map(str::parse)
        {
            locked(&self.agreed).insert(VERSION_HEADER, version);
        }
        let routed = self.session.from_server(json)?;
        lines::to_client(routed.forward);
        if let Some(reply) = routed.reply {
            self.remote.send(Method::POST, self.headers(), reply).await?;
        }
        Ok(())
    }
}
