//! One whole text, from an argument or standard input.

use std::{
    ffi::OsString,
    io::{self, IsTerminal, Read},
};

use anyhow::{Context, Result, ensure};
use stanch::{Error, MAX_TEXT_BYTES, decode_text};

use crate::terminal;

/// All of standard input as text. Past [`MAX_TEXT_BYTES`] it is refused.
pub fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    (io::stdin().take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .context("cannot read standard input")?;
    ensure!(bytes.len() <= MAX_TEXT_BYTES, Error::TooLarge);
    Ok(decode_text(&bytes).into_owned())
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
