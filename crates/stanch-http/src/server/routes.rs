//! Which handler answers which path, and who may ask.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any, get, post};
use serde_json::json;
use sha2::{Digest, Sha256};
use stanch_wire::Value;

use super::{State, api, proxy};
use crate::intake;
use crate::refusal::{Refusal, RefusalCode, json_response};

/// Carries the token through the proxy, where the usual headers carry the provider's key.
pub(super) const TOKEN_HEADER: &str = "x-stanch-token";

/// The playground loads nothing from elsewhere, and runs no inline script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const FILES: [(&str, &str, &str); 5] = [
    ("/", "text/html; charset=utf-8", include_str!("../../assets/playground.html")),
    ("/playground.css", "text/css; charset=utf-8", include_str!("../../assets/playground.css")),
    (
        "/playground.js",
        "text/javascript; charset=utf-8",
        include_str!("../../assets/playground.js"),
    ),
    ("/openapi.json", "application/json", include_str!("../../assets/openapi.json")),
    ("/healthz", "application/json", r#"{"status":"ok"}"#),
];

type Endpoint = fn(&State, Value) -> Result<String, Refusal>;

const ENDPOINTS: [(&str, Endpoint); 5] = [
    ("/v1/scan", api::scan),
    ("/v1/guard", api::guard),
    ("/v1/challenge/validate", api::validate_challenge),
    ("/v2/guard", api::lakera),
    ("/beta/litellm_basic_guardrail_api", api::litellm),
];

pub(super) fn router(state: &Arc<State>) -> Router {
    let mut router = Router::new();
    for (path, content_type, body) in FILES {
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        router = router.route(path, get(move || async move { (headers, body) }));
    }
    for (path, endpoint) in ENDPOINTS {
        router = router.route(path, json_route(state.clone(), path, endpoint));
    }
    let (for_metrics, state) = (state.clone(), state.clone());
    let fallback = move |request| async move {
        if state.upstream.is_none() {
            let message = "there is no such endpoint; to proxy an LLM API, pass --upstream";
            return state
                .finish("none", Err(Refusal::new(StatusCode::NOT_FOUND, "not_found", message)));
        }
        let response = proxy::handle(&state, request).await;
        state.finish("proxy", Ok(response))
    };
    router
        .route("/metrics", get(move |headers| async move { for_metrics.metrics_page(&headers) }))
        .fallback_service(any(fallback))
}

fn json_route(state: Arc<State>, path: &'static str, endpoint: Endpoint) -> MethodRouter {
    post(move |request: Request| async move {
        let (head, body) = request.into_parts();
        let answer = async {
            if let Err(refusal) = state.authorize_api(&head.headers) {
                intake::discard(body);
                return Err(refusal);
            }
            let json = state.with_json(state.receive(&head.headers, body).await?, endpoint).await?;
            // An answer can be as large as the question, and its reader can be slow.
            Ok(json_response(StatusCode::OK, intake::hold(json, &state.capacity)?))
        };
        state.finish(path, answer.await)
    })
}

impl State {
    /// Checks that one of the headers `names` has the token, if one is set.
    pub(super) fn authorize(
        &self,
        headers: &HeaderMap,
        names: &[&'static str],
    ) -> Result<(), Refusal> {
        let Some(expected) = self.token_digest else { return Ok(()) };
        let values = names.iter().flat_map(|name| headers.get_all(HeaderName::from_static(name)));
        let mut tokens = values.filter_map(|value| value.to_str().ok()?.split(' ').next_back());
        // Comparing digests keeps the time taken from telling anything about the token.
        if tokens.any(|token| Sha256::digest(token) == expected) {
            return Ok(());
        }
        let message = format!("stanch needs its token, in the header {}", names.join(" or "));
        Err(Refusal::new(StatusCode::UNAUTHORIZED, "unauthorized", message))
    }

    fn authorize_api(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        self.authorize(headers, &["authorization", "x-api-key", TOKEN_HEADER])
    }

    fn metrics_page(&self, headers: &HeaderMap) -> Response {
        let page = self.authorize_api(headers).map(|()| {
            let page =
                self.metrics.render(self.screener.cached_bytes(), self.capacity.buffered_bytes());
            let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
            ([(header::CONTENT_TYPE, content_type)], page).into_response()
        });
        self.finish("/metrics", page)
    }

    /// Counts the request, and logs it if it was refused.
    fn finish(&self, route: &'static str, answer: Result<Response, Refusal>) -> Response {
        let response = answer.unwrap_or_else(|refusal| {
            refusal.respond(json!({"error": refusal.message, "code": refusal.code}))
        });
        let status = response.status().as_u16();
        self.metrics.count_request(route, status);
        if let Some(RefusalCode(code)) = response.extensions().get() {
            self.log.warn("refused", json!({"route": route, "status": status, "code": code}));
        }
        response
    }
}
