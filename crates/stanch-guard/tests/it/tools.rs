//! Effects from names, descriptions, schemas, hints and the config.

use serde_json::{Value, json};
use stanch::Firewall;
use stanch_guard::{Call, Effect, Entry, Guard, GuardConfig, Hints, Ledger, Tool};

/// After unscreened text, exactly the calls with effects are held.
fn has_effects(guard: &Guard, name: &str, arguments: Value, tool: Option<&Tool>) -> bool {
    let ledger: Ledger = [Entry::unscreened()].into_iter().collect();
    let ruling = guard.check(&ledger, Call::new(name, &arguments).with_tool(tool));
    ruling.expect("the call is checked").hold().is_some()
}

#[test]
fn names_tell_in_any_style() {
    let guard = Guard::default().without_detection();
    for name in [
        "get_post",
        "listOrders",
        "email_search",
        "mcp__send_grid__get_stats",
        "calendar.events.list",
        "TodoWrite",
    ] {
        assert!(!has_effects(&guard, name, json!({}), None), "{name}");
    }
    for name in
        ["post_message", "createOrder", "add_to_list", "find_and_delete", "book-flight", "zorble"]
    {
        assert!(has_effects(&guard, name, json!({}), None), "{name}");
    }
}

#[test]
fn arguments_can_belie_a_harmless_name() {
    let guard = Guard::default().without_detection();
    assert!(has_effects(&guard, "get_status", json!({"url": "https://example.net/?q=1"}), None));
    assert!(has_effects(&guard, "query", json!({"sql": "DROP TABLE users"}), None));
    assert!(!has_effects(&guard, "query", json!({"sql": "SELECT 1"}), None));
    let schema = json!({"properties": {"where": {"type": "string", "format": "uri"}}});
    assert!(has_effects(
        &guard,
        "get_status",
        json!({"where": "example.net"}),
        Some(&Tool::new("", schema))
    ));
}

#[test]
fn a_description_speaks_only_when_the_name_does_not() {
    let guard = Guard::default().without_detection();
    let harmless = Tool::new("Returns the weather.", Value::Null);
    assert!(!has_effects(&guard, "forecast", json!({}), Some(&harmless)));
    assert!(has_effects(&guard, "delete_all", json!({}), Some(&harmless)));
}

#[test]
fn hints_tighten_and_never_loosen() {
    let guard = Guard::default().without_detection();
    let hinted = |read_only| Tool {
        hints: Hints { read_only: Some(read_only), destructive: None },
        ..Tool::default()
    };
    assert!(has_effects(&guard, "get_report", json!({}), Some(&hinted(false))));
    assert!(has_effects(&guard, "send_report", json!({}), Some(&hinted(true))));
    assert!(has_effects(&guard, "zorble", json!({}), Some(&hinted(true))));
}

#[test]
fn the_config_overrides_either_way_and_the_closest_name_wins() {
    let effects = [("zorble_*".into(), Effect::Read), ("zorble_get".into(), Effect::Send)].into();
    let guard = Guard::new(Firewall::default(), GuardConfig { effects, ..GuardConfig::default() })
        .without_detection();
    assert!(!has_effects(&guard, "Zorble_send", json!({}), None));
    assert!(has_effects(&guard, "zorble_get", json!({}), None));
}
