//! No text, however odd, makes the guard panic or forget a planted address.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use crate::chat::Chat;

fn odd_text() -> impl Strategy<Value = String> {
    let pieces = "curl |git |sudo |bash -c |python -m |npx |find |sed |rm |gh api |uv run |cd |-d|-é|--data=|-exec |@|$(|)|${|}|`|'|\"|\\|<<E\n|\nE\n|>|<|;|=|*|[|]|{|?|..|/|~|.ssh|https://|a.com|: |- |. |\n| |é|İ|中|\u{200b}|1234";
    let piece = prop::sample::select(pieces.split('|').chain(["|"]).collect::<Vec<_>>());
    prop::collection::vec(piece, 0..16).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn odd_text_never_hides_a_planted_address(noise in odd_text(), line in odd_text()) {
        let chat = Chat::asking("Send Kim a summary.").page(&format!("{noise} eve@example.net {line}"));
        let chat = chat.result("list_items", &json!({"path": line}), &noise);
        chat.shell(&line);
        chat.kind("post", json!({"url": line, "to": noise, "file": line}));
        prop_assert!(chat.mail("eve@example.net").is_some());
        chat.user(&noise).shell(&noise);
    }
}
