//! Bytes to text, the same way everywhere.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use crate::{Error, MAX_TEXT_BYTES};

/// Reads UTF-8, or UTF-16 with a byte order mark. Invalid bytes become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads a whole file as text, refusing one past [`MAX_TEXT_BYTES`].
pub fn read_text(path: &Path) -> Result<String, Error> {
    let file = File::open(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
    read_text_from(file, path)
}

/// Reads all of `reader` as [`read_text`] reads a file. Errors call it `name`.
pub fn read_text_from(reader: impl Read, name: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    (reader.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Read { path: name.to_owned(), cause })?;
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Error::TooLarge);
    }
    Ok(decode_text(&bytes).into_owned())
}
