use std::sync::{Arc, mpsc};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use futures_util::stream;
use serde_json::json;
use stanch::{Decision, Mode, Trust};
use stanch_http::{AppContext, FieldOptions, Screened, Skipped, StanchLayer, Unscannable};
use tower::Service;

use crate::harness::{ATTACK, DUBIOUS, firewall, gzip, user};

/// The status, and either the refusal or what the handler saw: its extension, then the body.
async fn send(layer: &StanchLayer, header: (&str, &str), body: impl Into<Body>) -> (u16, String) {
    let handler = async |request: Request<Body>| {
        let extensions = request.extensions();
        let seen = match (extensions.get::<Arc<Screened>>(), extensions.get::<Skipped>()) {
            (Some(screened), _) => screened.decision().into(),
            (_, skipped) => skipped.map_or("nothing", |skipped| skipped.0.reason()),
        };
        let body = to_bytes(request.into_body(), usize::MAX).await.unwrap();
        format!("{seen} {}", String::from_utf8_lossy(&body))
    };
    let request = Request::post("/").header(header.0, header.1).body(body.into()).unwrap();
    let response =
        Router::new().fallback(handler).layer(layer.clone()).call(request).await.unwrap();
    let status = response.status().as_u16();
    let body = to_bytes(response.into_body(), usize::MAX).await.unwrap();
    (status, String::from_utf8_lossy(&body).into())
}

const JSON: (&str, &str) = ("content-type", "application/json");

fn in_pieces(pieces: &'static [&'static str]) -> Body {
    Body::from_stream(stream::iter(pieces.iter().copied().map(Ok::<_, std::io::Error>)))
}

#[tokio::test]
async fn attacks_are_refused_however_they_are_wrapped() {
    let (sender, scans) = mpsc::channel();
    let layer = StanchLayer::new(firewall(Mode::Block)).on_scan(move |screened| {
        sender.send(screened.worst().path.clone()).unwrap();
        async {}
    });
    let body = json!({"messages": [user("Hi"), user(ATTACK)]}).to_string();
    let refused = (403, r#"{"detail":"Prompt injection detected"}"#.to_owned());
    assert_eq!(send(&layer, JSON, body.clone()).await, refused);
    assert_eq!(
        send(&layer, ("content-type", "image/png"), format!("\u{feff}{body}")).await,
        refused
    );
    assert_eq!(send(&layer, ("content-encoding", "gzip"), gzip(&body)).await, refused);
    assert_eq!(scans.try_iter().collect::<Vec<_>>(), ["messages[1].content"; 3]);
}

#[tokio::test]
async fn other_bodies_arrive_whole() {
    let layer = StanchLayer::new(firewall(Mode::Block));
    for (header, body, seen) in [
        (JSON, in_pieces(&["", "{ \"text\"", ": \"Hi\" }"]), "ALLOW { \"text\": \"Hi\" }"),
        (JSON, "{\"age\":3}".into(), "no_scannable_fields {\"age\":3}"),
        (JSON, Body::empty(), "nothing "),
        (("accept", "*/*"), in_pieces(&[" ", "a=1", "&b=2"]), "not_json  a=1&b=2"),
    ] {
        assert_eq!(send(&layer, header, body).await, (200, seen.into()));
    }
}

#[tokio::test]
async fn a_body_past_the_limit_passes_only_when_allowed() {
    let body = || in_pieces(&["{\"text\":", "\"Hello there\"", "}"]);
    let layer = |unscannable| {
        let options = FieldOptions { max_body_size: 10, unscannable, ..FieldOptions::default() };
        StanchLayer::with_options(firewall(Mode::Block), options).unwrap()
    };
    assert_eq!(send(&layer(Unscannable::default()), JSON, body()).await.0, 413);
    let (_, seen) = send(&layer(Unscannable::Allow), JSON, body()).await;
    assert_eq!(seen, "body_too_large {\"text\":\"Hello there\"}");
}

#[tokio::test]
async fn context_and_trust_decide_what_is_done() {
    let options = FieldOptions {
        field_trust: [("input".into(), Trust::Trusted)].into(),
        ..Default::default()
    };
    let layer = StanchLayer::with_options(firewall(Mode::Block), options).unwrap();
    let layer = layer.context_factory(|head, _| {
        let available_tools = vec![head.headers["x-tool"].to_str().unwrap().to_owned()];
        async { AppContext { available_tools, ..AppContext::default() } }
    });
    let ask = async |tool, key: &str| {
        send(&layer, ("x-tool", tool), json!({key: DUBIOUS}).to_string()).await
    };
    assert_eq!(ask("shell", "text").await.1, r#"REDACT_SPANS {"text":"[REDACTED]"}"#);
    assert!(ask("shell", "input").await.1.starts_with(&Decision::DisableToolCalls.to_string()));
    assert_eq!(ask("payment", "text").await.0, 403);
}
