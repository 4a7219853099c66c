//! One message per line.

use std::io::{self, BufRead, Read, Write};

use stanch::decode_text;

use super::{MAX_MESSAGE_BYTES, too_large};
use crate::{Routed, Session, relay::error_reply};

/// Calls `each` with every line that is not blank, until the input ends. For a line that is too
/// long it gets an error with the line's start, at once, and the rest is skipped.
pub(super) fn read(
    mut input: impl BufRead,
    mut each: impl FnMut(Result<&str, &str>),
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.pop_if(|byte| *byte == b'\n').is_none() && line.len() > MAX_MESSAGE_BYTES {
            each(Err(&decode_text(&line[..256])));
            input.skip_until(b'\n')?;
        } else if !line.trim_ascii().is_empty() {
            each(Ok(&decode_text(&line)));
        }
    }
}

/// Routes what the client writes to standard input, and gives `forward` what the server should get.
pub(super) fn read_client(
    session: &Session,
    mut forward: impl FnMut(&str, Vec<String>),
) -> io::Result<()> {
    read(io::stdin().lock(), |line| match line.map(|line| session.from_client(line)) {
        Ok(Routed { forward: message, reply, opened }) => {
            to_client(reply);
            if let Some(message) = message {
                forward(&message, opened);
            }
        }
        Err(start) => to_client([error_reply(&leading_id(start), &too_large())]),
    })
}

/// The id of a message of which only the start is known, or `null`. SDKs write the id early.
fn leading_id(start: &str) -> String {
    let value = |(_, rest): (&str, &str)| {
        let rest = rest.trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(rest).into_iter::<serde_json::Value>().next()?.ok()
    };
    let envelope = start.split("\"params\"").next().unwrap_or_default();
    envelope.split_once("\"id\"").and_then(value).unwrap_or_default().to_string()
}

pub(super) fn to_client(messages: impl IntoIterator<Item = impl AsRef<str>>) {
    for message in messages {
        // A client that has gone also closes our input, which ends the relay.
        let _ = write(&mut io::stdout().lock(), message.as_ref());
    }
}

pub(super) fn write(output: &mut impl Write, message: &str) -> io::Result<()> {
    // Between tokens a line break is only white space, but a reader would take it for the end.
    let (body, end) = message.strip_suffix('\r').map_or((message, "\n"), |body| (body, "\r\n"));
    let body = if body.contains(['\r', '\n']) { &body.replace(['\r', '\n'], " ") } else { body };
    output.write_all([body, end].concat().as_bytes())?;
    output.flush()
}
