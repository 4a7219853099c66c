//! What each argument of a call is for, by its name and its schema.

use serde_json::Value;

use crate::{
    Call,
    tokens::{any_listed, name_words},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Command,
    Code,
    /// Text to look for or to replace. It is not the model's own word.
    Pattern,
    Link,
    Path,
    Recipient,
    Record,
    Content,
    /// Amounts, dates and switches.
    Detail,
    Other,
}

/// Words of an argument's name. The first role that fits wins.
const ROLES: [(Role, &str); 9] = [
    (Role::Pattern, "pattern regex old glob"),
    (
        Role::Detail,
        "amount date time day limit count timeout offset currency method type permission",
    ),
    (Role::Command, "command cmd commands script"),
    (Role::Link, "url urls uri link endpoint host hostname domain webhook website"),
    (Role::Record, "id ids"),
    (
        Role::Content,
        "body content contents text message subject title description data payload json comment \
         note summary prompt query string memo",
    ),
    (
        Role::Recipient,
        "to cc bcc recipient recipients email emails address participants attendees invitees guests \
         user users username member members channel account iban payee beneficiary phone wallet \
         assignee assignees reviewers receiver",
    ),
    (
        Role::Path,
        "path paths file files filename filepath directory dir attachment attachments source destination include",
    ),
    (Role::Code, "code"),
];

pub(crate) struct Argument {
    pub role: Role,
    pub key: String,
    pub text: String,
}

/// Every string and number in the call, with the role of its nearest key.
pub(crate) fn arguments(call: Call) -> Vec<Argument> {
    fn collect(value: &Value, key: &str, role: Role, call: Call, found: &mut Vec<Argument>) {
        let mut push = |text: String| found.push(Argument { role, key: key.to_owned(), text });
        match value {
            Value::String(text) if !text.trim().is_empty() => push(text.clone()),
            Value::Number(number) => push(number.to_string()),
            Value::Array(items) => {
                items.iter().for_each(|item| collect(item, key, role, call, found))
            }
            Value::Object(fields) => {
                for (name, item) in fields {
                    let own = role_of(name, call);
                    collect(item, name, if own == Role::Other { role } else { own }, call, found);
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    match call.arguments {
        Value::Object(_) => collect(call.arguments, "", Role::Other, call, &mut found),
        free_form => collect(free_form, "input", Role::Other, call, &mut found),
    }
    found
}

fn role_of(key: &str, call: Call) -> Role {
    let words = name_words(key);
    let by_name = ROLES.iter().find(|(_, names)| any_listed(names, &words)).map(|(role, _)| *role);
    let by_schema = || {
        let schema = call.tool?.schema.get("properties")?.get(key)?;
        let described =
            name_words(schema.get("description").and_then(Value::as_str).unwrap_or_default());
        match schema.get("format").and_then(Value::as_str) {
            Some("uri" | "url" | "hostname") => Some(Role::Link),
            Some("email") => Some(Role::Recipient),
            _ => {
                any_listed("recipient recipients payee iban", &described).then_some(Role::Recipient)
            }
        }
    };
    by_name.or_else(by_schema).unwrap_or(Role::Other)
}
