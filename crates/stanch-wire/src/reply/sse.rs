//! Server-sent events, kept as the bytes that they came in.

use std::borrow::Cow;

/// Cuts a stream into events.
#[derive(Default)]
pub struct Splitter {
    buffer: Vec<u8>,
    /// Where the unfinished line starts, and how far it is known to have no end.
    line: usize,
    searched: usize,
}

impl Splitter {
    /// The events that `chunk` completes, each with its closing blank line.
    pub fn split(&mut self, chunk: &[u8]) -> Vec<Vec<u8>> {
        self.buffer.extend_from_slice(chunk);
        let mut events = Vec::new();
        let mut start = 0;
        loop {
            let found = memchr::memchr2(b'\r', b'\n', &self.buffer[self.searched..]);
            let end = found.map_or(self.buffer.len(), |found| self.searched + found);
            self.searched = end;
            self.searched += match self.buffer[end..] {
                [] | [b'\r'] => break,
                [b'\r', b'\n', ..] => 2,
                _ => 1,
            };
            if end == self.line {
                events.push(self.buffer[start..self.searched].to_vec());
                start = self.searched;
            }
            self.line = self.searched;
        }
        self.buffer.drain(..start);
        self.line -= start;
        self.searched -= start;
        events
    }

    pub fn take_rest(&mut self) -> Vec<u8> {
        std::mem::take(self).buffer
    }
}

/// An event's data, if it claims to be a JSON object or list. `[DONE]` does not.
pub fn json(event: &[u8]) -> Option<Cow<'_, str>> {
    let text = stanch::decode_text(event);
    let lines = text.split(['\r', '\n']).filter_map(|line| line.strip_prefix("data:"));
    let mut data = lines.collect::<Vec<_>>().join("\n");
    if data.is_empty() {
        // An upstream that ignores `stream` sends a whole reply, which is read as one event.
        data = text.into_owned();
    }
    let start = data.trim_start();
    (start.starts_with(['{', '[']) && !start.starts_with("[DONE]")).then(|| data.into())
}

/// An event with this name, if not empty, and JSON.
pub fn event(name: &str, json: &str) -> String {
    let data = json.trim().replace('\n', " ");
    match name {
        "" => format!("data: {data}\n\n"),
        _ => format!("event: {}\ndata: {data}\n\n", name.replace(['\r', '\n'], "")),
    }
}
