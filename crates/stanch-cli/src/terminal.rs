//! Writing to a terminal, where scanned text must stay text.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
pub use stanch::report::{printable, printable_start};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const MARGIN: Style = AnsiColor::Blue.on_default().bold();

/// Standard output, buffered, and with colours only where they are wanted. The caller flushes it.
pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout())
}

/// Prints `value` as indented JSON.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

/// Tells the user something on standard error.
pub fn note(message: &str) {
    to_stderr(&format!("{CAUTION}Note:{CAUTION:#} {}", printable(message)));
}

pub fn print_error(error: &anyhow::Error) {
    // The reader has gone, as after `| head`. The exit code still says that the work is unfinished.
    if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe) {
        return;
    }
    let message = format!("{error:#}").lines().map(printable).collect::<Vec<_>>().join("\n  ");
    to_stderr(&format!("{BAD}Error:{BAD:#} {message}"));
    if let Some(stanch::Error::Invalid { location, .. }) = error.downcast_ref() {
        let excerpt = printable_start(&location.excerpt, 160);
        to_stderr(&format!("{MARGIN}{:>5} |{MARGIN:#} {excerpt}", location.line));
    }
}

fn to_stderr(line: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(anstream::stderr(), "{line}");
}
