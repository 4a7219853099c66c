//! JSON log lines on standard error. No caller passes scanned text, URLs or headers.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::{thread, time::Duration, time::SystemTime};

use prometheus_client::metrics::counter::Counter;
use serde_json::Value;

enum Message {
    Line(String),
    Flush(SyncSender<()>),
}

/// Writes on its own thread, so that a slow reader of the log loses lines and stalls no request.
pub(super) struct Log {
    messages: SyncSender<Message>,
    dropped: Counter,
}

impl Log {
    pub fn start(dropped: Counter) -> Self {
        let (messages, queue) = mpsc::sync_channel(4096);
        thread::spawn(move || {
            for message in queue {
                // There is nowhere left to report either failure.
                match message {
                    Message::Line(line) => drop(io::stderr().write_all(line.as_bytes())),
                    Message::Flush(done) => drop(done.send(())),
                }
            }
        });
        Self { messages, dropped }
    }

    pub fn info(&self, event: &str, fields: Value) {
        self.write("info", event, fields);
    }

    pub fn warn(&self, event: &str, fields: Value) {
        self.write("warning", event, fields);
    }

    fn write(&self, level: &str, event: &str, mut line: Value) {
        line["timestamp"] = humantime::format_rfc3339_millis(SystemTime::now()).to_string().into();
        line["level"] = level.into();
        line["event"] = event.into();
        if self.messages.try_send(Message::Line(format!("{line}\n"))).is_err() {
            self.dropped.inc();
        }
    }

    /// Waits a moment for the queued lines to be written.
    pub fn flush(&self) {
        let (done, flushed) = mpsc::sync_channel(1);
        if self.messages.try_send(Message::Flush(done)).is_ok() {
            let _ = flushed.recv_timeout(Duration::from_secs(1));
        }
    }
}
