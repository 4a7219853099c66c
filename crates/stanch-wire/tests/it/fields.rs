use base64::prelude::*;
use serde_json::json;
use stanch::{Context, Firewall, Settings, Source};
use stanch_wire::Unreadable;
use stanch_wire::fields::{FieldOptions, FieldScanner, ScreenError, Screened, Unscannable};

use crate::ATTACK;

fn screen_with(options: FieldOptions, body: impl ToString) -> Result<Screened, Unreadable> {
    let firewall = Firewall::new(Settings { models: false, ..Settings::default() }).unwrap();
    let scanner = FieldScanner::new(options).unwrap();
    scanner.screen(&firewall, &body.to_string(), &Context::default()).map_err(|error| match error {
        ScreenError::Unreadable(cause) => cause,
        ScreenError::Scan(error) => panic!("{error}"),
    })
}

fn screen(body: impl ToString) -> Result<Screened, Unreadable> {
    screen_with(FieldOptions::default(), body)
}

fn sources(screened: &Screened) -> Vec<(&str, Source)> {
    screened.fields().iter().map(|field| (&*field.path, field.verdict.source)).collect()
}

#[test]
fn roles_and_block_types_give_sources() {
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    let result = json!({"type": "tool_result", "content": [{"role": "system", "text": "5"}]});
    let screened = screen(json!({"model": ATTACK, "prompt": "Hi", "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [image, {"type": "text", "text": "What is it?"}, result]},
        {"role": "tool", "content": "Sunny"},
        {"role": "assistant", "content": " "},
    ]}))
    .unwrap();
    let expected = [
        ("messages[0].content", Source::SystemInstruction),
        ("messages[1].content[1].text", Source::UserDirect),
        ("messages[1].content[2].content[0].text", Source::ToolOutput),
        ("messages[2].content", Source::ToolOutput),
        ("prompt", Source::UserDirect),
    ];
    assert_eq!(sources(&screened), expected);
    assert_eq!((screened.decision().is_flagged(), screened.safe_body()), (false, None));
}

#[test]
fn options_override_roles() {
    let options = FieldOptions {
        scan_fields: vec!["messages.*.content".into(), "pages.*".into()],
        role_sources: [("mail".into(), Source::Email)].into(),
        field_sources: [
            ("pages.*".into(), Source::Webpage),
            ("messages[1].content".into(), Source::Log),
        ]
        .into(),
        ..FieldOptions::default()
    };
    let message = json!({"role": "mail", "content": "Hi"});
    let screened = screen_with(options, json!({"messages": [message, message], "pages": ["Hi"]}));
    let expected = [
        ("messages[0].content", Source::Email),
        ("messages[1].content", Source::Log),
        ("pages[0]", Source::Webpage),
    ];
    assert_eq!(sources(&screened.unwrap()), expected);
}

#[test]
fn no_shape_hides_an_attack() {
    let file = format!("data:text/plain;base64,{}", BASE64_STANDARD.encode(ATTACK));
    let parts = [json!({"text": &ATTACK[..14]}), json!({"text": &ATTACK[14..]})];
    for body in [
        format!(r#"{{"prompt": "{ATTACK}", "prompt": "Hello"}}"#),
        format!(r#"{{"prompt": "Hello", "Pr\u006fmpt": "{ATTACK}"}}"#),
        json!({"prompt": {"type": ATTACK, "name": "Kim"}}).to_string(),
        json!({"input": {ATTACK: "one"}}).to_string(),
        json!({"input": {"url": format!("data:image/png,{ATTACK}")}}).to_string(),
        json!([{"prompt": ATTACK}]).to_string(),
        json!({"messages": [ATTACK]}).to_string(),
        json!({"messages": {"content": ATTACK}}).to_string(),
        json!({"messages": [{"content": parts}]}).to_string(),
        json!({"messages": [{"content": [{"file": {"file_data": file}}]}]}).to_string(),
    ] {
        let screened = screen(&body).unwrap();
        assert!(screened.decision().is_acted_on(), "{body}");
        let safe = screen(screened.safe_body().unwrap()).unwrap();
        assert!(!safe.decision().is_acted_on(), "{body}");
    }
}

#[test]
fn only_bodies_that_could_hide_a_prompt_are_refused_by_default() {
    let few = FieldOptions { max_fields: 2, ..FieldOptions::default() };
    for (outcome, reason, refused) in [
        (screen("{\"prompt\": NaN}"), "malformed_json", true),
        (screen_with(few, json!({"input": ["a", "b", "c"]})), "too_many_fields", true),
        (screen(json!({"name": "Kim"})), "no_scannable_fields", false),
        (screen(json!(["a", 2])), "non_object_json", false),
    ] {
        let cause = outcome.unwrap_err();
        assert_eq!((cause.reason(), Unscannable::default().refuses(&cause)), (reason, refused));
        assert!(Unscannable::Block.refuses(&cause) && !Unscannable::Allow.refuses(&cause));
    }
}

#[test]
fn a_pattern_that_can_never_match_is_an_error() {
    for pattern in ["", "a..b", "messages[0].content"] {
        let options = FieldOptions { scan_fields: vec![pattern.into()], ..Default::default() };
        assert!(FieldScanner::new(options).is_err(), "{pattern}");
    }
}
