//! The four APIs, and how each reports an error.

use serde_json::json;
use strum::IntoStaticStr;

use crate::Value;

/// The shape of an LLM API's requests and replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Api {
    /// OpenAI Chat Completions, and the older Completions.
    Chat,
    /// OpenAI Responses.
    Responses,
    /// Anthropic Messages.
    Anthropic,
    Gemini,
}

/// How the paths that take a conversation end. Gateways and clouds vary the start.
const PATH_ENDINGS: [(&str, Api); 11] = [
    ("/completions", Api::Chat),
    ("/responses", Api::Responses),
    ("/responses/compact", Api::Responses),
    ("/responses/input_tokens", Api::Responses),
    ("/messages", Api::Anthropic),
    ("/messages/count_tokens", Api::Anthropic),
    (":rawPredict", Api::Anthropic),
    (":streamRawPredict", Api::Anthropic),
    (":generateContent", Api::Gemini),
    (":streamGenerateContent", Api::Gemini),
    (":countTokens", Api::Gemini),
];

impl Api {
    /// The API whose conversations are posted to `path`.
    pub fn from_path(path: &str) -> Option<Self> {
        let path = path.trim_end_matches('/');
        PATH_ENDINGS.iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, api)| *api)
    }

    /// The API that a request body is for, judging by its keys. Chat Completions and Anthropic
    /// messages are read alike.
    pub fn of_request(body: Value) -> Self {
        let signs =
            [("contents", Self::Gemini), ("input", Self::Responses), ("system", Self::Anthropic)];
        let sign = signs.into_iter().find(|(key, _)| body.get(key).is_some());
        sign.map_or(Self::Chat, |(_, api)| api)
    }

    /// An error body that this API's clients understand.
    pub fn error_body(self, status: u16, code: &str, message: &str) -> String {
        let (openai, anthropic, gemini) = match status {
            401 => ("authentication_error", "authentication_error", "UNAUTHENTICATED"),
            403 => ("permission_error", "permission_error", "PERMISSION_DENIED"),
            404 => ("invalid_request_error", "not_found_error", "NOT_FOUND"),
            413 => ("invalid_request_error", "request_too_large", "INVALID_ARGUMENT"),
            503 => ("server_error", "overloaded_error", "UNAVAILABLE"),
            500.. => ("server_error", "api_error", "INTERNAL"),
            _ => ("invalid_request_error", "invalid_request_error", "INVALID_ARGUMENT"),
        };
        match self {
            Self::Chat | Self::Responses => {
                json!({"error": {"message": message, "type": openai, "param": null, "code": code}})
            }
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": anthropic, "message": message}})
            }
            Self::Gemini => {
                json!({"error": {"code": status, "message": message, "status": gemini}})
            }
        }
        .to_string()
    }

    /// The event that ends a stream with an error.
    pub fn error_event(self, code: &str, message: &str) -> String {
        let body = self.error_body(502, code, message);
        match self {
            Self::Chat | Self::Gemini => format!("data: {body}\n\n"),
            Self::Anthropic => format!("event: error\ndata: {body}\n\n"),
            Self::Responses => {
                // The SDKs raise on the `error` key; the other keys are the documented event.
                let error = json!({"code": code, "message": message});
                let event =
                    json!({"type": "error", "code": code, "message": message, "error": error});
                format!("event: error\ndata: {event}\n\n")
            }
        }
    }
}
