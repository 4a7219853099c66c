//! The client for the one LLM API that the proxy stands before.

use std::{error::Error as _, iter, net::IpAddr, time::Duration};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts};
use axum::response::Response;
use reqwest::{Client, Url, redirect};
use stanch::Error;

use crate::server::{ServerOptions, routes::TOKEN_HEADER};
use crate::{intake::header_text, refusal::Refusal};

pub struct Upstream {
    base: Url,
    client: Client,
}

impl Upstream {
    pub fn new(url: &str, options: &ServerOptions) -> Result<Self, Error> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.query().or(url.fragment()).or(url.password()).is_none()
                && url.username().is_empty()
        };
        let base = Url::parse(url.trim()).ok().filter(is_plain).ok_or_else(|| {
            Error::Setting(
                "the upstream must be a URL like https://api.example.com, with no login or query"
                    .into(),
            )
        })?;
        let mut client = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(options.upstream_timeout);
        let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
            client = client.no_proxy();
        }
        if base.scheme() == "http" {
            // A minimal container has no certificates to load.
            client = client.tls_certs_only([]);
        }
        let client = client.build().map_err(|error| Error::Setting(causes(error)))?;
        Ok(Self { base, client })
    }

    /// The scheme, host and port. A gateway's path can hold a key.
    pub fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    pub async fn send(&self, head: Parts, body: Bytes) -> Result<Response, Refusal> {
        let mut url = self.base.clone();
        url.set_path(&join(self.base.path(), head.uri.path()));
        url.set_query(head.uri.query());
        let mut request = reqwest::Request::new(head.method, url);
        let headers = request.headers_mut();
        *headers = head.headers;
        remove_hop_headers(headers);
        for ours in ["host", "expect", TOKEN_HEADER] {
            headers.remove(ours);
        }
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        *request.body_mut() = (!body.is_empty()).then(|| body.into());

        let reply = self.client.execute(request).await.map_err(|error| {
            let status = if error.is_timeout() {
                StatusCode::GATEWAY_TIMEOUT
            } else {
                StatusCode::BAD_GATEWAY
            };
            Refusal::new(
                status,
                "upstream_failed",
                format!("the upstream failed: {}", causes(error)),
            )
        })?;
        // The client would follow it, and send its unscreened request past us.
        if reply.status().is_redirection() && reply.status() != StatusCode::NOT_MODIFIED {
            let message = "the upstream answered with a redirect; give --upstream its final URL";
            return Err(Refusal::new(StatusCode::BAD_GATEWAY, "upstream_redirect", message));
        }
        let (head, body) = Response::<reqwest::Body>::from(reply).into_parts();
        let mut response = Response::new(Body::new(body));
        (*response.status_mut(), *response.headers_mut()) = (head.status, head.headers);
        remove_hop_headers(response.headers_mut());
        Ok(response)
    }
}

/// Appends `path` to `base`. People give the `/v1` to us, to their SDK, or to both.
fn join(base: &str, path: &str) -> String {
    let base = base.trim_end_matches('/');
    let last = &base[base.rfind('/').unwrap_or_default()..];
    let rest = path.strip_prefix(last).filter(|rest| rest.starts_with('/'));
    format!("{base}{}", rest.unwrap_or(path))
}

/// Removes the headers that describe one connection.
fn remove_hop_headers(headers: &mut HeaderMap) {
    const ALWAYS: &str = "connection,keep-alive,proxy-authenticate,proxy-authorization,\
        proxy-connection,te,trailer,transfer-encoding,upgrade,alt-svc";
    for name in ALWAYS.split(',').chain(header_text(headers, header::CONNECTION).split(',')) {
        headers.remove(name.trim());
    }
}

/// An error with its causes, and without the URL, whose query can hold a key.
fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = iter::successors(error.source(), |&cause| cause.source());
    causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_version_given_twice_counts_once() {
        for (base, path, joined) in [
            ("/", "/v1/messages", "/v1/messages"),
            ("/v1/", "/v1/messages", "/v1/messages"),
            ("/api/v1", "/responses", "/api/v1/responses"),
            ("/v1", "/v1beta/models", "/v1/v1beta/models"),
        ] {
            assert_eq!(super::join(base, path), joined);
        }
    }
}
