//! Whether cleaned structured content still fits its schema. A client throws if it does not.

use serde_json::Value;

/// Keywords under which one string can be valid and another not, or that lead to such keywords.
const CONSTRAINTS: [&str; 16] = [
    "enum",
    "const",
    "pattern",
    "format",
    "minLength",
    "maxLength",
    "uniqueItems",
    "contains",
    "$ref",
    "$dynamicRef",
    "allOf",
    "oneOf",
    "not",
    "if",
    "patternProperties",
    "prefixItems",
];

/// Whether `schema`, which accepts `original`, is sure to accept `cleaned`, where only strings differ.
pub(super) fn still_fits(schema: &Value, original: &Value, cleaned: &Value) -> bool {
    if original == cleaned || schema.is_null() {
        return true;
    }
    if !schema.is_object() || CONSTRAINTS.iter().any(|keyword| schema.get(keyword).is_some()) {
        return *schema == true;
    }
    let mut choices = schema["anyOf"].as_array().into_iter().flatten();
    choices.all(|choice| still_fits(choice, original, cleaned))
        && match (original, cleaned) {
            (Value::Array(old), Value::Array(new)) => {
                old.iter().zip(new).all(|(old, new)| still_fits(&schema["items"], old, new))
            }
            (Value::Object(old), Value::Object(new)) => old.iter().all(|(key, old)| {
                let schema =
                    schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                new.get(key).is_some_and(|new| still_fits(schema, old, new))
            }),
            (old, new) => old.is_string() && new.is_string(),
        }
}
