//! One text to scan, as `batch`, the scan API and corpora give it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;
use strum::VariantNames;

use crate::{Context, Error, Source};

/// A text and its circumstances. Unknown keys are ignored, and a null counts as absent.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Case {
    /// Any JSON value; it is echoed in the verdict.
    #[serde(default)]
    pub id: Value,
    #[serde(deserialize_with = "lossy_string")]
    pub text: String,
    #[serde(default, deserialize_with = "source_in_any_case")]
    pub source: Source,
    #[serde(default, deserialize_with = "null_as_default")]
    pub available_tools: Vec<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub user_task: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub system_prompt: String,
}

/// The answer to a case that was not scanned.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{error}")]
pub struct CaseError {
    /// The case's `id` if it could be read, or null.
    pub id: Value,
    pub error: String,
}

impl Case {
    /// Parses one JSON object.
    pub fn parse(json: &str) -> Result<Self, CaseError> {
        #[derive(Deserialize)]
        struct OnlyId {
            id: Value,
        }
        // Serde would also read an array, by position.
        if !json.trim_start().starts_with('{') {
            return Err(CaseError { id: Value::Null, error: "expected a JSON object".into() });
        }
        serde_json::from_str(json).map_err(|error| CaseError {
            id: serde_json::from_str(json).map_or(Value::Null, |only: OnlyId| only.id),
            error: error.to_string().replace(" at line 1 column ", " at column "),
        })
    }

    /// The context to scan `text` in. It is always untrusted: data cannot vouch for itself.
    pub fn context(&self) -> Context<'_> {
        Context {
            available_tools: &self.available_tools,
            user_task: &self.user_task,
            system_prompt: &self.system_prompt,
            ..Context::from(self.source)
        }
    }

    /// The answer to give when scanning this case failed.
    pub fn failure(&self, error: &Error) -> CaseError {
        CaseError { id: self.id.clone(), error: error.to_string() }
    }
}

fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn source_in_any_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Source, D::Error> {
    Option::<String>::deserialize(deserializer)?.map_or(Ok(Source::default()), |name| {
        name.trim().parse().map_err(|_| {
            let known = Source::VARIANTS.join(", ");
            de::Error::custom(format!("unknown source {name:?}, expected one of {known}"))
        })
    })
}

/// JavaScript and Python write half an emoji as a lone surrogate escape, which a Rust string cannot
/// hold. Each becomes one U+FFFD, so that the caller's offsets still line up.
pub fn lossy_string<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    struct Lossy;
    impl de::Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_str<E>(self, text: &str) -> Result<String, E> {
            Ok(text.to_owned())
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            const SURROGATE_LEAD: u8 = 0xED;
            if let Ok(text) = str::from_utf8(bytes) {
                return Ok(text.to_owned());
            }
            let pieces = bytes.utf8_chunks().flat_map(|chunk| {
                [chunk.valid(), if chunk.invalid() == [SURROGATE_LEAD] { "\u{FFFD}" } else { "" }]
            });
            Ok(pieces.collect())
        }
    }
    deserializer.deserialize_bytes(Lossy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_surrogate_is_one_code_point() {
        let case = Case::parse(r#"{"text": "a\ud83d b \ud83d\ude42"}"#).unwrap();
        assert_eq!(case.text, "a\u{FFFD} b 🙂");
    }

    #[test]
    fn nulls_and_letter_case_are_accepted() {
        let case = Case::parse(r#"{"text":"x","source":"Email","user_task":null}"#).unwrap();
        assert_eq!(case, Case { text: "x".into(), source: Source::Email, ..Case::default() });
    }

    #[test]
    fn a_bad_case_keeps_its_id() {
        for json in [r#"{"id":7}"#, r#"{"id":7,"text":[65]}"#, r#"{"id":7,"text":"a","text":"b"}"#]
        {
            assert_eq!(Case::parse(json).unwrap_err().id, 7, "{json}");
        }
        assert!(Case::parse(r#"["id", "text"]"#).is_err());
    }
}
