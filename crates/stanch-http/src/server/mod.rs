//! The server behind `stanch serve`.

mod api;
mod listen;
mod log;
mod metrics;
mod proxy;
mod routes;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, header};
use serde_json::json;
use sha2::{Digest, Sha256, digest::Output};
use stanch::Error;
use stanch_guard::Guard;
use stanch_wire::{Document, Value, body};
use tokio::net::TcpListener;

use self::{log::Log, metrics::Metrics, proxy::Upstream};
use crate::capacity::{Capacity, Limits};
use crate::intake::{Intake, header_text};
use crate::refusal::Refusal;
use crate::screen::{Review, Ruling, Screener};

/// How a [`Server`] runs. The defaults are the safe ones.
#[derive(Clone)]
pub struct ServerOptions {
    pub listen: SocketAddr,
    /// The base URL of the LLM API to proxy.
    pub upstream: Option<String>,
    /// Path prefixes whose requests go to the upstream without a scan.
    pub unscanned_paths: Vec<String>,
    /// Leaves tools on after a poisoned result has been cleaned. The guard still checks each call.
    pub keep_tools: bool,
    /// What clients must present.
    pub token: Option<String>,
    /// Allows an address beyond loopback without a token.
    pub allow_no_token: bool,
    /// Before and after decompression.
    pub max_body_bytes: usize,
    pub cache_bytes: usize,
    pub max_connections: usize,
    /// How long the texts of one request may take to scan.
    pub scan_timeout: Duration,
    /// How long the upstream may stay silent.
    pub upstream_timeout: Duration,
    /// How long open requests get to finish at shutdown.
    pub drain_timeout: Duration,
    pub limits: Limits,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 8787).into(),
            upstream: None,
            unscanned_paths: Vec::new(),
            keep_tools: false,
            token: None,
            allow_no_token: false,
            max_body_bytes: body::MAX_BODY_BYTES,
            cache_bytes: 64 << 20,
            max_connections: 4096,
            scan_timeout: Duration::from_secs(60),
            upstream_timeout: Duration::from_secs(600),
            drain_timeout: Duration::from_secs(30),
            limits: Limits::default(),
        }
    }
}

/// A server that is bound to its address.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    state: Arc<State>,
}

impl Server {
    pub async fn bind(guard: Guard, options: ServerOptions) -> Result<Self, Error> {
        let listen = options.listen;
        let invalid = |message: &str| Err(Error::Setting(message.to_owned()));
        match &options.token {
            Some(token)
                if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) =>
            {
                return invalid("the token must be printable ASCII, without spaces, and not empty");
            }
            None if !listen.ip().to_canonical().is_loopback() && !options.allow_no_token => {
                return invalid(&format!(
                    "{listen} can be reached from other machines: set STANCH_TOKEN, or pass --no-token"
                ));
            }
            _ => {}
        }
        let upstream =
            options.upstream.as_deref().map(|url| Upstream::new(url, &options)).transpose()?;
        let unbound = |cause| Error::Setting(format!("cannot listen on {listen}: {cause}"));
        let listener = TcpListener::bind(listen).await.map_err(unbound)?;
        let metrics = Metrics::new();
        let state = State {
            screener: Screener::new(guard, options.cache_bytes, options.scan_timeout),
            capacity: Capacity::new(options.limits),
            token_digest: options.token.as_ref().map(Sha256::digest),
            log: Log::start(metrics.dropped_log_lines.clone()),
            metrics,
            upstream,
            options,
        };
        Ok(Self { address: listener.local_addr().map_err(unbound)?, listener, state: state.into() })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` completes, then lets open requests finish.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let Self { listener, address, state } = self;
        let mode = state.screener.firewall().settings().mode;
        let upstream = state.upstream.as_ref().map(Upstream::origin);
        let url = format!("http://{address}");
        state.log.info("listening", json!({"url": url, "upstream": upstream, "mode": mode}));
        let drained = listen::serve(listener, &state, shutdown).await;
        state.log.info("stopped", json!({"drained": drained}));
        state.log.flush();
    }
}

/// What all requests share.
struct State {
    options: ServerOptions,
    screener: Screener,
    capacity: Capacity,
    upstream: Option<Upstream>,
    token_digest: Option<Output<Sha256>>,
    metrics: Metrics,
    log: Log,
}

/// A request's body, as it came.
#[derive(Clone)]
struct Received {
    bytes: Bytes,
    encoding: String,
}

impl State {
    async fn receive(&self, headers: &HeaderMap, body: Body) -> Result<Received, Refusal> {
        let intake = Intake::new(body, &self.capacity, self.capacity.limits.body_timeout)?;
        let bytes = intake.into_bytes(&self.capacity, self.options.max_body_bytes).await?;
        Ok(Received { bytes, encoding: header_text(headers, header::CONTENT_ENCODING) })
    }

    /// Decodes and parses `received` on a worker, and runs `job` on the result there.
    async fn with_json<T: Send + 'static>(
        self: &Arc<Self>,
        received: Received,
        job: impl FnOnce(&Self, Value) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let state = self.clone();
        let work = move || {
            let started = std::time::Instant::now();
            let text =
                body::decode(&received.bytes, &received.encoding, state.options.max_body_bytes)?;
            // What a small body expands to counts as well.
            let _expansion =
                state.capacity.reserve(text.len().saturating_sub(received.bytes.len()))?;
            let outcome = job(&state, Document::parse(&text)?.root());
            state.metrics.screening_seconds.observe(started.elapsed().as_secs_f64());
            outcome
        };
        self.capacity.run(work).await?
    }

    /// Counts the texts of `review`, and logs what was newly found in them.
    fn note_review(&self, review: &Review) {
        for text in &review.texts {
            let outcome = &text.outcome;
            if !text.is_new {
                self.metrics.cache_hits.inc();
                continue;
            }
            self.metrics.count_scan(outcome.source, outcome.l4_decision);
            if outcome.l4_decision.is_flagged() {
                let fields = json!({
                    "source": outcome.source,
                    "message": text.item.map(|item| item.message),
                    "decision": outcome.decision,
                    "l4_decision": outcome.l4_decision,
                    "risk_score": outcome.risk_score,
                    "categories": outcome.categories,
                });
                self.log.warn("flagged", fields);
            }
        }
    }

    fn note_ruling(&self, ruling: &Ruling) {
        let (event, hold) = match ruling {
            Ruling::Pass => return self.metrics.count_call("passed"),
            Ruling::Hold(hold) => ("held", hold),
            Ruling::WouldHold(hold) => ("would_hold", hold),
        };
        self.metrics.count_call(event);
        self.log.warn(event, json!({"tool": hold.tool, "kind": hold.kind, "call_id": hold.id}));
    }
}
