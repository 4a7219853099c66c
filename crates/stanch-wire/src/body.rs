//! From the bytes of an HTTP body to its text.

use std::{borrow::Cow, io::Read};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::Unreadable;

/// The default limit on a body, before and after decompression. Providers take about this much.
pub const MAX_BODY_BYTES: usize = 50 << 20;

/// Whether a `Content-Encoding` value leaves the body as it is.
pub fn is_identity(content_encoding: &str) -> bool {
    let encoding = content_encoding.trim();
    encoding.is_empty() || encoding.eq_ignore_ascii_case("identity")
}

/// Undoes `content_encoding`, stopping as soon as the result passes `limit`. Join repeated
/// headers with commas, so that they are refused.
pub fn decompress<'a>(
    body: &'a [u8],
    content_encoding: &str,
    limit: usize,
) -> Result<Cow<'a, [u8]>, Unreadable> {
    let mut plain = Vec::new();
    let mut read = |decoder: &mut dyn Read| {
        let room = limit.saturating_add(1) - plain.len();
        let outcome = decoder.take(room as u64).read_to_end(&mut plain);
        if plain.len() > limit {
            return Err(Unreadable::BodyTooLarge(limit));
        }
        outcome.map(drop).map_err(|_| Unreadable::MalformedEncoding)
    };
    match &*content_encoding.trim().to_ascii_lowercase() {
        _ if body.len() > limit => return Err(Unreadable::BodyTooLarge(limit)),
        encoding if is_identity(encoding) => return Ok(body.into()),
        "gzip" | "x-gzip" => read(&mut MultiGzDecoder::new(body))?,
        "deflate" => read(&mut ZlibDecoder::new(body))?,
        "zstd" => {
            // The receiver reads every frame, and so must we.
            let mut rest = body;
            // A frame's window is filled before its first byte comes out. Encoders use up to 8 MiB.
            let mut decoder = FrameDecoder::new();
            decoder.set_max_window_size(limit.max(8 << 20) as u64);
            while !rest.is_empty() {
                let frame = StreamingDecoder::new_with_decoder(&mut rest, &mut decoder);
                read(&mut frame.map_err(|_| Unreadable::MalformedEncoding)?)?;
            }
        }
        _ => return Err(Unreadable::UnsupportedEncoding),
    }
    Ok(plain.into())
}

/// The text of a body: [`decompress`], then [`stanch::decode_text`].
pub fn decode<'a>(
    body: &'a [u8],
    content_encoding: &str,
    limit: usize,
) -> Result<Cow<'a, str>, Unreadable> {
    Ok(match decompress(body, content_encoding, limit)? {
        Cow::Borrowed(bytes) => stanch::decode_text(bytes),
        Cow::Owned(bytes) => stanch::decode_text(&bytes).into_owned().into(),
    })
}

/// Whether an application could read this body as JSON with fields, judging by the bytes that
/// have arrived; `None` if they do not tell yet. Many handlers parse JSON whatever the content
/// type says, so only the bytes can clear a body. Uploads and forms are cleared by their first.
pub fn may_be_json(content_type: &str, content_encoding: &str, start: &[u8]) -> Option<bool> {
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    if media_type.to_ascii_lowercase().ends_with("json") || !is_identity(content_encoding) {
        return Some(true);
    }
    // White space, list openers, and what byte order marks and wide encodings add.
    const LEADING: &[u8] = b" \t\r\n[\0\xEF\xBB\xBF\xFE\xFF";
    let start = &start[..start.len().min(1024)];
    match start.iter().find(|byte| !LEADING.contains(byte)) {
        Some(&byte) => Some(byte == b'{'),
        None => (start.len() == 1024).then_some(start.iter().any(|&byte| byte != 0)),
    }
}
