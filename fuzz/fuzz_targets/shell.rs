//! The guard's readers of shell lines, paths and addresses, with the same text as an untrusted result.
#![no_main]

use std::sync::LazyLock;

use serde_json::json;
use stanch_fuzz::FIREWALL;
use stanch_guard::{Call, Delivery, Guard, GuardConfig, Ledger, Output};

static GUARD: LazyLock<Guard> =
    LazyLock::new(|| Guard::new(FIREWALL.clone(), GuardConfig::default()));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut ledger = Ledger::default();
    let screening = GUARD.screen(Call::named("fetch_page"), Output::Text(text)).unwrap();
    ledger.record(&screening, Delivery::Cleaned);
    let _ = GUARD.check(&ledger, Call::new("Bash", &json!({"command": text})));
    let _ = GUARD.check(&ledger, Call::new("send_email", &json!({"to": text, "path": text})));
});
