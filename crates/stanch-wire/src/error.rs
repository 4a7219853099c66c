//! Why a body could not be read.

use strum::IntoStaticStr;

/// A body whose texts cannot all be found. No message repeats any part of the body.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Unreadable {
    #[error("the body is larger than the limit of {0} bytes")]
    BodyTooLarge(usize),
    #[error("the content encoding is not one of gzip, deflate and zstd")]
    UnsupportedEncoding,
    #[error("the body is not what its content encoding says")]
    MalformedEncoding,
    #[error("the body is not valid JSON: {0}")]
    MalformedJson(String),
    #[error("the body is not JSON")]
    NotJson,
    #[error("the body is nested more than {} levels deep", crate::MAX_DEPTH)]
    TooDeep,
    #[error("the body is not a JSON object")]
    NonObjectJson,
    #[error("the key `{0}` occurs twice in one object")]
    DuplicateKey(&'static str),
    #[error("`{0}` is missing or has the wrong type")]
    MissingField(&'static str),
    #[error("the body has more than {0} texts")]
    TooManyFields(usize),
    #[error("the body has none of the fields to scan")]
    NoScannableFields,
    #[error("{0} cannot be checked")]
    Unsupported(&'static str),
}

impl Unreadable {
    /// A stable name for the cause, such as `malformed_json`.
    pub fn reason(&self) -> &'static str {
        self.into()
    }

    /// The HTTP status that refuses such a body.
    pub fn status(&self) -> u16 {
        match self {
            Self::BodyTooLarge(_) => 413,
            Self::UnsupportedEncoding => 415,
            _ => 400,
        }
    }
}
