//! A server that speaks Streamable HTTP.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Context, Result, ensure};
use reqwest::{
    Client, Method, Response, Url,
    header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName},
    redirect,
};
use stanch_wire::sse::Splitter;

use super::{MAX_MESSAGE_BYTES, too_large};

pub(super) const SESSION_HEADER: &str = "mcp-session-id";

#[derive(Clone)]
pub struct Remote {
    client: Client,
    url: Url,
    headers: HeaderMap,
}

impl Remote {
    /// Each of `headers`, written `Name: value`, goes with every request.
    pub fn new(url: &str, headers: &[String]) -> Result<Self> {
        let url = Url::parse(url).context("the server's URL is not valid")?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the server's URL must start with http:// or https://"
        );
        let header = |header: &String| {
            let (name, value) = header.split_once(':')?;
            Some((name.trim().parse::<HeaderName>().ok()?, value.trim().parse().ok()?))
        };
        let headers = headers
            .iter()
            .map(header)
            .collect::<Option<_>>()
            .context("write a header as `Name: value`")?;
        // A redirect would take the user's credentials to another host.
        let mut client = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10));
        if url.host_str().is_some_and(is_loopback) {
            client = client.no_proxy();
        }
        if url.scheme() == "http" {
            client = client.tls_certs_only([]);
        }
        Ok(Self { client: client.build()?, url, headers })
    }

    pub(super) async fn send(
        &self,
        method: Method,
        mut headers: HeaderMap,
        body: String,
    ) -> Result<Response> {
        headers.extend(self.headers.clone());
        let request = self.client.request(method, self.url.clone()).headers(headers).body(body);
        // The URL can hold a key.
        let response = request
            .send()
            .await
            .map_err(reqwest::Error::without_url)
            .context("cannot reach the server")?;
        let encoding = response.headers().get(CONTENT_ENCODING);
        ensure!(
            encoding.is_none_or(|name| name == "identity"),
            "the server compressed its reply unasked"
        );
        Ok(response)
    }
}

pub(super) fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

pub(super) fn is_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"))
}

pub(super) async fn whole_body(mut response: Response) -> Result<String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= MAX_MESSAGE_BYTES, too_large());
    }
    Ok(stanch::decode_text(&body).into_owned())
}

/// The events of a streamed reply.
pub(super) struct Events {
    response: Response,
    splitter: Splitter,
    ready: VecDeque<Vec<u8>>,
    /// Roughly how long the unfinished event is.
    unfinished: usize,
    /// With it, a broken stream can be taken up again.
    pub last_id: Option<String>,
}

impl Events {
    pub fn new(response: Response) -> Self {
        Self {
            response,
            splitter: Splitter::default(),
            ready: VecDeque::new(),
            unfinished: 0,
            last_id: None,
        }
    }

    pub async fn next(&mut self) -> Result<Option<String>> {
        while self.ready.is_empty() {
            let Some(chunk) = self.response.chunk().await.map_err(reqwest::Error::without_url)?
            else {
                return Ok(None);
            };
            self.ready.extend(self.splitter.split(&chunk));
            self.unfinished = chunk.len() + if self.ready.is_empty() { self.unfinished } else { 0 };
            if self.unfinished > MAX_MESSAGE_BYTES {
                self.last_id = None;
                anyhow::bail!(too_large());
            }
        }
        let event = self.ready.pop_front().map(|event| stanch::decode_text(&event).into_owned());
        let id = event
            .iter()
            .flat_map(|event| event.split(['\r', '\n']))
            .find_map(|line| line.strip_prefix("id:"));
        self.last_id = id.map(|id| id.trim().to_owned()).or(self.last_id.take());
        Ok(event)
    }
}
