//! One piece of text in a request, and how to write another in its place.

use std::{borrow::Cow, iter};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::{Document, Edits, Value, json::quote};

/// A text, as the model will read it.
#[derive(Debug)]
pub struct Part<'a> {
    pub text: Cow<'a, str>,
    value: Value<'a>,
    form: Form,
}

#[derive(Debug)]
enum Form {
    String,
    /// An object, read as its JSON text.
    Json,
    /// Base64 after this prefix, which is the head of a data URL or empty.
    Base64(String),
}

impl<'a> Part<'a> {
    pub(crate) fn string(value: Value<'a>) -> Option<Self> {
        let text = value.as_str().filter(|text| !text.is_empty())?;
        Some(Self { text, value, form: Form::String })
    }

    pub(crate) fn json(value: Value<'a>) -> Self {
        Self { text: value.raw().into(), value, form: Form::Json }
    }

    /// The text of an inline file, or `None` if the file is not text.
    pub(crate) fn file(value: Value<'a>, media_type: &str) -> Option<Self> {
        let data = value.to_text();
        let head =
            if data.starts_with("data:") { data.find(',').map_or(0, |at| at + 1) } else { 0 };
        let (head, encoded) = data.split_at(head);
        let media_type = head.strip_prefix("data:").unwrap_or(media_type).to_ascii_lowercase();
        let is_text =
            ["text/", "json", "xml;", "yaml"].iter().any(|kind| media_type.contains(kind));
        let media = ["image/", "audio/", "video/", "application/pdf"];
        if media.iter().any(|kind| media_type.starts_with(kind)) {
            return None;
        }
        let Some(bytes) = decode_base64(encoded) else { return Self::string(value) };
        if !is_text && (bytes.starts_with(b"%PDF-") || is_binary(&bytes)) {
            return None;
        }
        let text = stanch::decode_text(&bytes).into_owned().into();
        Some(Self { text, value, form: Form::Base64(head.to_owned()) })
    }

    /// Writes `text` in this part's place, in the form that the API expects there.
    pub fn write(&self, edits: &mut Edits, text: &str) {
        let json = match &self.form {
            Form::String => quote(text),
            Form::Base64(head) => quote(&format!("{head}{}", BASE64_STANDARD.encode(text))),
            Form::Json if Document::parse(text).is_ok_and(|json| json.root().is_object()) => {
                text.to_owned()
            }
            Form::Json => format!(r#"{{"output":{}}}"#, quote(text)),
        };
        edits.replace(self.value, json);
    }

    /// What to write in each of several parts that `text` replaces as a whole. The later ones keep
    /// a mark, since some APIs refuse an empty text.
    pub fn spread(text: &str) -> impl Iterator<Item = &str> {
        iter::once(text).chain(iter::repeat("[REDACTED]"))
    }
}

/// Reads either alphabet, wrapped or not, padded or not, as providers do.
fn decode_base64(encoded: &str) -> Option<Vec<u8>> {
    use base64::engine::{GeneralPurpose, general_purpose::NO_PAD};
    const ENGINE: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let standard = encoded.bytes().filter_map(|byte| match byte {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        b'=' | b'\r' | b'\n' => None,
        _ => Some(byte),
    });
    ENGINE.decode(standard.collect::<Vec<_>>()).ok()
}

/// Whether much of a file's start is not text. A few stray bytes must not excuse it from a scan.
fn is_binary(bytes: &[u8]) -> bool {
    let start = stanch::decode_text(&bytes[..bytes.len().min(4096)]);
    start.matches(['\0', char::REPLACEMENT_CHARACTER]).count() * 5 > start.chars().count()
}

/// The ways in which a model may read several pieces as one text: providers put a line break
/// between them, or nothing. One piece needs no joining.
pub fn joinings(pieces: &[&str]) -> Vec<String> {
    let touch = |pair: &[&str]| {
        !pair[0].ends_with(char::is_whitespace) && !pair[1].starts_with(char::is_whitespace)
    };
    match pieces {
        [] | [_] => Vec::new(),
        // A space where the line break would be, so that a sentence stays one sentence.
        _ if pieces.windows(2).any(touch) => vec![pieces.concat(), pieces.join(" ")],
        _ => vec![pieces.concat()],
    }
}
