//! The parts of a message that are not plain text: base64 content, and tokens that must not change.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, general_purpose::PAD},
};
use serde_json::Value;

/// No model reads these, and a change would break the exchange.
const TOKENS: [&str; 2] = ["requestState", "nextCursor"];
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// What [`unpack`] took out of a message.
#[derive(Default)]
pub(super) struct Packing(Vec<Packed>);

struct Packed {
    pointer: String,
    original: Value,
    stand_in: Value,
}

/// Makes `body` fit to scan: encoded text is decoded, and binary content and tokens are set aside.
pub(super) fn unpack(body: &mut Value) -> Packing {
    let mut packing = Packing::default();
    for key in TOKENS {
        if let Some(token) = body.get_mut(key).filter(|token| token.is_string()) {
            packing.swap(format!("/{key}"), token, Value::Null);
        }
    }
    packing.decode(body, &mut String::new());
    packing
}

impl Packing {
    /// Undoes [`unpack`]. Decoded text that has been cleaned since is encoded afresh.
    pub fn repack(self, body: &mut Value) {
        for Packed { pointer, original, stand_in } in self.0 {
            if let Some(place) = body.pointer_mut(&pointer) {
                *place = match place.as_str().filter(|_| *place != stand_in) {
                    Some(cleaned) => BASE64.encode(cleaned).into(),
                    None => original,
                };
            }
        }
    }

    fn swap(&mut self, pointer: String, place: &mut Value, stand_in: Value) {
        let original = std::mem::replace(place, stand_in.clone());
        self.0.push(Packed { pointer, original, stand_in });
    }

    fn decode(&mut self, value: &mut Value, pointer: &mut String) {
        let is_media = matches!(value["type"].as_str(), Some("image" | "audio"));
        let is_resource = value.get("uri").is_some();
        let mut visit = |key: &str, child: &mut Value| {
            let length = pointer.len();
            pointer.extend(["/", &key.replace('~', "~0").replace('/', "~1")]);
            let is_encoded = (is_resource && key == "blob") || (is_media && key == "data");
            let encoded = child.as_str().filter(|_| is_encoded);
            match encoded.and_then(|encoded| BASE64.decode(encoded.replace(['\r', '\n'], "")).ok())
            {
                Some(bytes) => self.swap(pointer.clone(), child, as_text(&bytes).into()),
                // A model reads structured content as it stands, encoded or not.
                None if key == "structuredContent" => {}
                None => self.decode(child, pointer),
            }
            pointer.truncate(length);
        };
        match value {
            Value::Array(items) => {
                items.iter_mut().enumerate().for_each(|(at, item)| visit(&at.to_string(), item))
            }
            Value::Object(fields) => fields.iter_mut().for_each(|(key, item)| visit(key, item)),
            _ => {}
        }
    }
}

/// Text, unless the bytes are clearly a picture or the like. A declared type decides nothing.
fn as_text(bytes: &[u8]) -> Option<String> {
    let text = stanch::decode_text(bytes);
    let noise = text.chars().filter(|&c| c == char::REPLACEMENT_CHARACTER).count();
    (noise * 4 < bytes.len()).then(|| text.into_owned())
}
