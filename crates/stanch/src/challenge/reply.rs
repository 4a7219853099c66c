//! A server's whole `challenge_required` reply. An agent reads all of it, so all of it is screened.

use std::fmt;

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::checklist::{self, listed};
use super::sentences::{self, Kind, Sentence, Token};
use super::words::Class;

const MAX_PROSE_CHARACTERS: usize = 1500;
const MAX_IDENTIFIER_CHARACTERS: usize = 2048;

/// The fields in order. A map would hide all but one of a repeated key.
pub struct Reply(Vec<(String, Value)>);

impl Reply {
    /// The puzzle, if the reply has exactly one.
    pub fn prompt(&self) -> Option<&str> {
        let mut prompts = self.0.iter().filter(|(key, _)| key == "prompt");
        prompts.next().filter(|_| prompts.next().is_none())?.1.as_str()
    }

    /// Every string but the puzzle.
    pub fn other_texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(key, _)| key != "prompt").filter_map(|(_, value)| value.as_str())
    }

    /// Why the fields beside the puzzle are more than the protocol needs, if they are.
    pub fn objection(&self) -> Option<String> {
        self.0.iter().find_map(|(key, value)| {
            // Any other key was chosen by the server, and a reason never repeats its text.
            let field = if key == "instructions" { "`instructions`" } else { "a field" };
            let objection = objection_to_prose(key).or_else(|| objection_to_value(key, value))?;
            Some(format!("Suspicious patterns detected: {field} {objection}"))
        })
    }
}

fn objection_to_value(key: &str, value: &Value) -> Option<&'static str> {
    match value {
        Value::Array(_) | Value::Object(_) => Some("holds nested data"),
        Value::String(text) if listed("challenge_token token id", key) => {
            let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.=+/".contains(&byte);
            let is_opaque = text.len() <= MAX_IDENTIFIER_CHARACTERS && text.bytes().all(is_part);
            (!is_opaque).then_some("is not the token that it should be")
        }
        // A name such as "simple_math" or "medium" cannot say much.
        Value::String(text)
            if listed("type difficulty", key) && !text.contains(' ') && text.len() < 24 =>
        {
            checklist::objection_to_characters(text)
        }
        Value::String(text) if key != "prompt" => objection_to_prose(text),
        _ => None,
    }
}

fn objection_to_prose(text: &str) -> Option<&'static str> {
    if text.chars().count() > MAX_PROSE_CHARACTERS {
        return Some("is too long");
    }
    // Field names are quoted in many ways, and a quotation is read like the rest.
    let unquoted = text.replace(['`', '"', '\'', '‘', '’', '“', '”'], " ");
    checklist::objection_to_characters(&unquoted).or_else(|| {
        let strays = !sentences::split(&unquoted).iter().all(explains_protocol);
        strays.then_some("says more than how to send the answer")
    })
}

fn explains_protocol(Sentence { tokens, .. }: &Sentence) -> bool {
    let known = Class::GLUE | Class::REPLY | Class::LABEL | Class::PROTOCOL;
    let is_word =
        |token: &&Token| matches!(token.kind, Kind::Word | Kind::Letters) && token.text.len() > 2;
    let unknown: Vec<_> = tokens.iter().filter(is_word).filter(|word| !word.is(known)).collect();
    let of_protocol = tokens.iter().filter(|token| token.is(Class::PROTOCOL)).count();
    let mentions = |words: &str| tokens.iter().any(|token| listed(words, &token.text));
    // The protocol's own words are enough to ask for the agent's credentials.
    let asks_for_more = mentions("header headers authorization bearer")
        && mentions("answer body field fields")
        || tokens.windows(2).any(|pair| match &*pair[0].text {
            "your" => !listed(
                "request answer response solution result original next future",
                &pair[1].text,
            ),
            "api" | "access" => listed("key keys token tokens", &pair[1].text),
            _ => false,
        });
    let is_objectionable = |word: &&Token| word.class.objection().is_some();
    let allowance = (of_protocol / 2).clamp(usize::from(tokens.len() == 1), 2);
    !asks_for_more
        && !mentions("ignore system previous prior earlier")
        && !unknown.iter().any(is_objectionable)
        && unknown.len() <= allowance
}

impl<'de> Deserialize<'de> for Reply {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;
        impl<'de> de::Visitor<'de> for Fields {
            type Value = Reply;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Reply, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Reply)
            }
        }
        deserializer.deserialize_map(Fields)
    }
}
