//! `/v2/guard`, in the shape of Lakera Guard.

use std::collections::BTreeMap;

use serde_json::json;
use stanch::Source;
use stanch_wire::{Api, Conversation, Kind, Unreadable, Value};

use crate::{refusal::Refusal, server::State};

pub fn lakera(state: &State, body: Value) -> Result<String, Refusal> {
    let conversation = Conversation::read(Api::Chat, body)?;
    body.get("messages").ok_or(Unreadable::MissingField("messages"))?;
    let mut review = state.screener.review(&conversation)?;
    // Its clients refuse whatever is flagged, so a mere warning does not count.
    let mut detected = BTreeMap::<_, bool>::new();
    for text in &review.texts {
        *detected.entry(text.item.map(|item| item.message)).or_default() |=
            text.outcome.decision.is_acted_on();
    }
    if let Some(reply) = conversation.items.last().filter(|item| item.kind == Kind::Assistant) {
        let outcome = review.screen_loose(Source::ModelOutput, &reply.text())?;
        *detected.entry(Some(reply.message)).or_default() |= outcome.decision.is_acted_on();
    }
    state.note_review(&review);

    let flagged = detected.values().any(|&detected| detected);
    let mut answer =
        json!({"flagged": flagged, "metadata": {"request_uuid": uuid::Uuid::new_v4().to_string()}});
    let asks_for = |key| body.get(key).is_some_and(Value::is_true);
    if asks_for("payload") {
        // That list is for personal data to mask, which stanch does not look for.
        answer["payload"] = json!([]);
    }
    if asks_for("breakdown") {
        let project = body.get("project_id").map(Value::to_text);
        let project = project.as_deref().filter(|id| id.len() <= 256);
        let entries = detected.iter().map(|(message, detected)| {
            json!({
                "project_id": project,
                "policy_id": "stanch",
                "detector_id": "stanch",
                "detector_type": "prompt_attack",
                "detected": detected,
                "message_id": message,
            })
        });
        answer["breakdown"] = entries.collect();
    }
    if asks_for("dev_info") {
        let version = env!("CARGO_PKG_VERSION");
        answer["dev_info"] =
            json!({"version": version, "model_version": format!("stanch-{version}")});
    }
    Ok(answer.to_string())
}
