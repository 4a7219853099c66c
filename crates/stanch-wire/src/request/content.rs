//! The texts inside a content block. Every string counts, unless it is known not to be text.

use super::{Conversation, Part};
use crate::Value;

/// Keys whose values steer the API, and which the model does not read.
const CONTROL_KEYS: [&str; 16] = [
    "type",
    "id",
    "call_id",
    "tool_use_id",
    "role",
    "status",
    "detail",
    "media_type",
    "mime_type",
    "cache_control",
    "signature",
    "thought_signature",
    "encrypted_content",
    "encrypted_index",
    "encrypted_stdout",
    "video_metadata",
];

/// Keys that refer to media, or to a file that is kept elsewhere.
const ATTACHMENT_KEYS: [&str; 7] =
    ["image_url", "input_audio", "audio_url", "video_url", "file_id", "file_url", "file_uri"];

impl<'a> Conversation<'a> {
    pub(super) fn parts_of(&mut self, content: Option<Value<'a>>) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        match content {
            // No API defines this form, and a lenient server hands the model the JSON itself.
            Some(data) if data.is_object() && is_data(data) => parts.push(Part::json(data)),
            Some(content) => self.gather(content, None, &mut parts),
            None => {}
        }
        parts
    }

    /// The texts of a block other than `text`, which has been read already.
    pub(super) fn parts_beside(
        &mut self,
        block: Value<'a>,
        text: Option<Value<'a>>,
    ) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        self.gather(block, text, &mut parts);
        parts
    }

    fn gather(&mut self, value: Value<'a>, except: Option<Value<'a>>, parts: &mut Vec<Part<'a>>) {
        parts.extend(Part::string(value));
        value.elements().for_each(|element| self.gather(element, None, parts));
        let kind = value.text("type");
        let media_type = value.get("media_type").or(value.get("mime_type")).map(Value::to_text);
        for (key, child) in
            value.members().filter(|&(_, child)| child.raw() != "null" && Some(child) != except)
        {
            let is_inline_file = key.names("file_data") && !child.is_object()
                || key.names("data") && media_type.is_some() && kind != "text"
                || key.names("result") && kind == "image_generation_call";
            if is_inline_file {
                match Part::file(child, media_type.as_deref().unwrap_or_default()) {
                    Some(part) => parts.push(part),
                    None => self.unread_attachments += 1,
                }
            } else if ATTACHMENT_KEYS.iter().any(|name| key.names(name))
                || kind == "url" && key.names("url")
            {
                self.unread_attachments += 1;
            } else if !is_control(key, child) {
                self.gather(child, None, parts);
            }
        }
    }
}

/// Prose under a control key is some tool's data, so it counts.
fn is_control(key: Value, value: Value) -> bool {
    let is_token = |value: Value| !value.to_text().contains(char::is_whitespace);
    CONTROL_KEYS.iter().any(|name| key.names(name))
        && (is_token(value)
            || value.is_object() && value.members().all(|(_, value)| is_token(value)))
}

/// Whether an object is a tool's own data, and no content block.
fn is_data(object: Value) -> bool {
    let block_keys = ["type", "text", "inline_data", "file_data", "code_execution_result"];
    !object.members().any(|(key, _)| block_keys.iter().any(|name| key.names(name)))
}
