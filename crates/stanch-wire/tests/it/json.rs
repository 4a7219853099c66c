use proptest::prelude::*;
use serde_json::Value as Json;
use stanch_wire::{Document, Edits, MAX_DEPTH, Unreadable, Value};

fn any_json() -> impl Strategy<Value = Json> {
    let text = || prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<i32>().prop_map(Json::from),
        text().prop_map(Json::from)
    ];
    leaf.prop_recursive(3, 24, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Json::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Json::from_iter),
        ]
    })
}

fn rebuild(value: Value) -> Json {
    match value.as_str() {
        Some(text) => text.into(),
        None if value.is_array() => value.elements().map(rebuild).collect(),
        None if value.is_object() => {
            value.members().map(|(key, value)| (key.to_text(), rebuild(value))).collect()
        }
        None => value.raw().parse().unwrap(),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_tree_agrees_with_serde(json in any_json()) {
        for text in [format!("{json}"), format!(" {json:#}\r\n")] {
            prop_assert_eq!(&rebuild(Document::parse(&text).unwrap().root()), &json);
        }
    }

    #[test]
    fn removing_any_elements_leaves_the_others(kept in prop::collection::vec(any::<bool>(), 0..7)) {
        let text = format!("{:#}", Json::from(kept.clone()));
        let document = Document::parse(&text).unwrap();
        let mut edits = Edits::new(document.root());
        edits.remove(document.root(), |value| !value.is_true());
        let left: Vec<bool> = serde_json::from_str(&edits.apply().unwrap_or(text.clone())).unwrap();
        prop_assert_eq!(left, kept.into_iter().filter(|&kept| kept).collect::<Vec<_>>());
    }
}

#[test]
fn edits_keep_every_other_byte() {
    let document = Document::parse("{ \"a\" : 1.50,\n\"b\":[\"\\u00e9\"], \"c\": {} }").unwrap();
    let root = document.root();
    let mut edits = Edits::new(root);
    edits.set(root.get("c").unwrap(), "d", 1);
    edits.set(root, "e", 2);
    edits.remove(root, |value| value.raw() == "1.50");
    assert_eq!(edits.apply().unwrap(), "{\"e\":2, \"b\":[\"\\u00e9\"], \"c\": {\"d\":1} }");
}

#[test]
fn a_lone_surrogate_is_read() {
    let document = Document::parse(r#""a\ud83d b""#).unwrap();
    assert_eq!(document.root().to_text().replace('\u{fffd}', ""), "a b");
}

#[test]
fn depth_is_limited() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Document::parse(&nested(MAX_DEPTH)).is_ok());
    assert_eq!(Document::parse(&nested(100_000)).err(), Some(Unreadable::TooDeep));
}
