//! One whole text, from an argument or standard input.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use anyhow::Result;

use crate::terminal;

/// All of standard input as text. Past [`stanch::MAX_TEXT_BYTES`] it is refused.
pub fn read_stdin() -> Result<String> {
    Ok(stanch::read_text_from(io::stdin(), "standard input".as_ref())?)
}

/// The argument, or standard input when there is none or it is `-`.
pub fn text_or_stdin(argument: Option<OsString>) -> Result<String> {
    if let Some(text) = argument.filter(|text| text != "-") {
        return Ok(text.to_string_lossy().into_owned());
    }
    if io::stdin().is_terminal() {
        terminal::note("reading the text from the terminal; end it with Ctrl-D");
    }
    read_stdin()
}
