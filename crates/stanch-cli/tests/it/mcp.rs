//! `stanch mcp` with a child process. What it does to each message is tested in `stanch-mcp`.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};

use serde_json::Value;

use crate::sandbox::{ATTACK, Sandbox};

const REQUEST: &str =
    r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_time"}}"#;

/// Sends one request to a server written in shell, and reads the answer while the client stays.
fn answer(server: &str, request: &str) -> String {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["mcp", "--", "/bin/sh", "-c", server]);
    let mut proxy = command.env("PATH", "/usr/bin:/bin").spawn().expect("the proxy starts");
    let mut input = proxy.stdin.take().expect("a pipe");
    writeln!(input, "{request}").expect("the proxy reads");
    let mut line = String::new();
    BufReader::new(proxy.stdout.take().expect("a pipe"))
        .read_line(&mut line)
        .expect("the proxy answers");
    drop(input);
    proxy.wait().expect("the proxy ends");
    line
}

#[test]
fn a_clean_reply_passes_byte_for_byte_and_noise_does_not() {
    let reply = r#"{ "id":1, "result":{"content":[{"text":"12:00","type":"text"}], "n":1.50}, "jsonrpc":"2.0"}"#;
    assert_eq!(
        answer(&format!("read line; echo '{ATTACK}'; echo '{reply}'; read line"), REQUEST),
        format!("{reply}\n")
    );
}

#[test]
fn a_dead_server_or_a_bad_message_gives_an_error_for_the_request() {
    let huge_request = REQUEST.replace("get_time", &"x".repeat(33 << 20));
    for (server, request, cause) in [
        ("read line; exit 1", REQUEST, "has ended"),
        ("read line; echo '{\"jsonrpc\":\"2.0\",\"id\":1,'; read line", REQUEST, "not valid JSON"),
        ("read line; head -c 34000000 /dev/zero; read line", REQUEST, "larger than"),
        ("read line", &huge_request, "larger than"),
    ] {
        let reply: Value = serde_json::from_str(&answer(server, request)).unwrap();
        assert!(
            reply["id"] == 1 && reply["error"]["message"].as_str().unwrap().contains(cause),
            "{reply}"
        );
    }
}

#[test]
fn bad_options_are_named() {
    let sandbox = Sandbox::new();
    sandbox.run(&["mcp", "--", "/no/such/server"]).exits(3).complains("cannot start");
    sandbox.run(&["mcp", "--url", "ftp://localhost"]).exits(3).complains("http://");
    sandbox
        .run(&["mcp", "--url", "http://localhost", "--listen", "0.0.0.0:0"])
        .exits(3)
        .complains("loopback only");
}
