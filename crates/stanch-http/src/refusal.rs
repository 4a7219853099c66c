//! Why a request gets no further.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use stanch_wire::Unreadable;

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub status: StatusCode,
    /// A stable name for the cause. Only this is logged, since `message` may quote the request.
    pub code: &'static str,
    pub message: String,
}

/// Marks a response as a refusal, for logs and metrics.
#[derive(Clone, Copy)]
pub(crate) struct RefusalCode(
    #[cfg_attr(not(feature = "server"), expect(dead_code))] pub &'static str,
);

impl Refusal {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        Self { status, code, message: message.to_string() }
    }

    pub fn overloaded() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", "stanch is overloaded")
    }

    /// A response with this status and the JSON `body`.
    pub fn respond(&self, body: impl ToString) -> Response {
        let mut response = json_response(self.status, body.to_string());
        response.extensions_mut().insert(RefusalCode(self.code));
        let headers = response.headers_mut();
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        } else if self.status.is_client_error() && self.status != StatusCode::REQUEST_TIMEOUT {
            headers.insert("x-should-retry", HeaderValue::from_static("false"));
        }
        response
    }
}

impl From<Unreadable> for Refusal {
    fn from(cause: Unreadable) -> Self {
        let status = StatusCode::from_u16(cause.status()).unwrap_or(StatusCode::BAD_REQUEST);
        Self::new(status, cause.reason(), cause)
    }
}

impl From<stanch::Error> for Refusal {
    fn from(error: stanch::Error) -> Self {
        match error {
            stanch::Error::TooLarge => {
                Self::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", error)
            }
            _ => Self::new(StatusCode::INTERNAL_SERVER_ERROR, "scan_failed", error),
        }
    }
}

pub(crate) fn json_response(status: StatusCode, body: impl IntoResponse) -> Response {
    (status, [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], body)
        .into_response()
}
