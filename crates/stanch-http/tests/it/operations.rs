use std::time::Duration;

use serde_json::json;
use stanch::Mode;
use stanch_guard::Guard;
use stanch_http::{Server, ServerOptions};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::harness::{Answer, CHAT, Harness, user};

#[tokio::test]
async fn listening_beyond_loopback_needs_a_token() {
    for token in [None, Some(String::new())] {
        let options =
            ServerOptions { listen: "0.0.0.0:0".parse().unwrap(), token, ..Default::default() };
        let error = Server::bind(Guard::default(), options).await.err().unwrap();
        assert!(error.to_string().contains("token"), "{error}");
    }
}

#[tokio::test]
async fn the_token_guards_all_but_health_and_stays_with_us() {
    let stanch = Harness::with(Mode::Block, |options| options.token = Some("secret".into())).await;
    let body = json!({"text": "Hi", "messages": [user("Hi")]}).to_string();
    for (path, header, value, status) in [
        ("/v1/scan", "authorization", "Bearer secret", 200),
        ("/v1/scan", "x-api-key", "secret", 200),
        ("/v1/scan", "authorization", "Bearer secre", 401),
        ("/v2/guard", "accept", "secret", 401),
        (CHAT, "authorization", "Bearer secret", 401),
        (CHAT, "x-stanch-token", "secret", 200),
    ] {
        let answer = Answer::of(stanch.request(path, body.clone()).header(header, value)).await;
        assert_eq!(answer.status, status, "{path} {header}");
    }
    assert!(!stanch.forwarded().unwrap().headers().contains_key("x-stanch-token"));
    assert_eq!(
        (stanch.get("/healthz").await.status, stanch.get("/metrics").await.status),
        (200, 401)
    );
}

/// A connection that has sent `sent` bytes of a body of 10,000.
async fn stall(stanch: &Harness, sent: usize) -> TcpStream {
    let mut socket = TcpStream::connect(stanch.url.trim_start_matches("http://")).await.unwrap();
    let head = "POST /v1/scan HTTP/1.1\r\nhost: x\r\ncontent-length: 10000\r\n\r\n";
    socket.write_all(format!("{head}{}", " ".repeat(sent)).as_bytes()).await.unwrap();
    socket
}

async fn status_of(socket: &mut TcpStream) -> String {
    let mut line = [0; 12];
    socket.read_exact(&mut line).await.unwrap();
    String::from_utf8_lossy(&line[9..]).into()
}

async fn until_buffered(stanch: &Harness, bytes: usize) {
    let line = format!("stanch_buffered_bytes {bytes}\n");
    let poll = async { while !stanch.get("/metrics").await.text.contains(&line) {} };
    tokio::time::timeout(Duration::from_secs(60), poll).await.unwrap();
}

#[tokio::test]
async fn a_full_memory_budget_answers_503_until_it_is_freed() {
    let stanch = Harness::with(Mode::Block, |options| options.limits.buffered_bytes = 10_000).await;
    let case = json!({"text": "Hello. ".repeat(300)});
    let stalled = stall(&stanch, 9_000).await;
    until_buffered(&stanch, 9_000).await;
    let answer = stanch.post("/v1/scan", &case).await;
    assert!(answer.status == 503 && answer.headers.contains_key("retry-after"));
    drop(stalled);
    until_buffered(&stanch, 0).await;
    assert_eq!(stanch.post("/v1/scan", &case).await.status, 200);
}

#[tokio::test]
async fn slow_and_surplus_clients_are_turned_away() {
    let stanch = Harness::with(Mode::Block, |options| {
        options.limits.body_timeout = Duration::from_millis(50);
        options.max_connections = 1;
    })
    .await;
    let mut slow = stall(&stanch, 1).await;
    let mut surplus = TcpStream::connect(slow.peer_addr().unwrap()).await.unwrap();
    assert_eq!([status_of(&mut slow).await, status_of(&mut surplus).await], ["408", "503"]);
}

#[tokio::test]
async fn a_scan_without_a_worker_or_out_of_time_answers_503() {
    for (workers, code) in [(0, "overloaded"), (1, "scan_timeout")] {
        let stanch = Harness::with(Mode::Block, |options| {
            options.limits.workers = workers;
            options.limits.queue_timeout = Duration::ZERO;
            options.scan_timeout = Duration::ZERO;
        })
        .await;
        let answer = stanch.post(CHAT, json!({"messages": [user("Hi")]})).await;
        assert_eq!((answer.status, &answer.json()["error"]["code"]), (503, &json!(code)));
        assert!(stanch.forwarded().is_none());
    }
}

#[tokio::test]
async fn shutdown_lets_a_stream_finish() {
    let stanch = Harness::start().await;
    let upstream = stanch.will_stream();
    let request = json!({"stream": true, "messages": [user("Hi")]}).to_string();
    let response = stanch.request(CHAT, request).send().await.unwrap();
    stanch.stop.send(()).unwrap();
    while TcpStream::connect(stanch.url.trim_start_matches("http://")).await.is_ok() {}
    assert!(!stanch.server.is_finished());
    upstream.send(Ok("data: [DONE]\n\n".into())).unwrap();
    drop(upstream);
    assert_eq!(response.text().await.unwrap(), "data: [DONE]\n\n");
    stanch.server.await.unwrap();
}
