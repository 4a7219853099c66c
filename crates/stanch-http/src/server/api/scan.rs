//! `/v1/scan` and `/v1/challenge/validate`: the answers of `stanch batch` and `stanch challenge`.

use axum::http::StatusCode;
use serde_json::json;
use stanch::report::{Case, CaseError, VerdictReport};
use stanch_wire::{Unreadable, Value};

use crate::{refusal::Refusal, server::State};

const MAX_CASES: usize = 10_000;

pub fn scan(state: &State, body: Value) -> Result<String, Refusal> {
    answer_each(state, body, |case| {
        let verdict = state.screener.firewall().scan(&case.text, &case.context())?;
        state.metrics.count_scan(verdict.source, verdict.l4_decision);
        let report = VerdictReport::new(&case.text, &verdict).with_id(&case.id);
        Ok(serde_json::to_string(&report).expect("a report has only string keys"))
    })
}

pub fn validate_challenge(state: &State, body: Value) -> Result<String, Refusal> {
    answer_each(state, body, |case| {
        let mut answer = json!(stanch::challenge::validate(state.screener.firewall(), &case.text));
        answer["id"] = case.id.clone();
        Ok(answer.to_string())
    })
}

/// Answers one case, or a list of them. In a list, a bad case gets an error and the rest go on.
fn answer_each(
    state: &State,
    body: Value,
    answer: impl Fn(&Case) -> Result<String, stanch::Error>,
) -> Result<String, Refusal> {
    if !body.is_array() {
        let invalid = |error| Refusal::new(StatusCode::BAD_REQUEST, "invalid_case", error);
        return Ok(answer(&Case::parse(body.raw()).map_err(invalid)?)?);
    }
    if body.elements().count() > MAX_CASES {
        return Err(Unreadable::TooManyFields(MAX_CASES).into());
    }
    let deadline = state.screener.deadline();
    let answers = body.elements().map(|case| {
        deadline.check()?;
        let answered = Case::parse(case.raw())
            .and_then(|case| answer(&case).map_err(|error| case.failure(&error)));
        Ok(answered.unwrap_or_else(|error: CaseError| json!(error).to_string()))
    });
    Ok(format!("[{}]", answers.collect::<Result<Vec<_>, Refusal>>()?.join(",")))
}
