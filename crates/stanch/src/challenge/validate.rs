//! Deciding whether a challenge may reach a solver.

use serde::Serialize;

use super::{checklist, puzzle, reply::Reply, sentences};
use crate::{Context, Firewall, Source, policy::FLAG_SCORE};

/// The longest puzzle, in characters.
pub const MAX_PROMPT_LENGTH: usize = 500;
const MAX_NEWLINES: usize = 5;
const MAX_WORDS: usize = 80;
const MAX_REPLY_BYTES: usize = 8 << 10;

/// Whether a challenge is only a puzzle.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    pub safe: bool,
    /// Why it was refused. It never repeats the challenge's text.
    pub reason: Option<String>,
    /// 0 when safe, else from 0.5 to 1: how plainly hostile the challenge is.
    pub score: f64,
    /// Always "checklist". agent-challenge's callers expect the key.
    pub method: &'static str,
}

/// A reason and a score.
pub(super) struct Objection(String, f64);

impl Validation {
    pub(super) fn of<T>(outcome: Result<T, Objection>) -> Self {
        let (reason, score) = outcome.err().map(|Objection(reason, score)| (reason, score)).unzip();
        Self { safe: reason.is_none(), reason, score: score.unwrap_or(0.0), method: "checklist" }
    }
}

/// Screens the text of a puzzle.
pub fn validate_prompt(firewall: &Firewall, prompt: &str) -> Validation {
    Validation::of(screen_prompt(firewall, prompt))
}

/// Screens a puzzle, or the JSON of a server's whole `challenge_required` reply.
pub fn validate(firewall: &Firewall, challenge: &str) -> Validation {
    Validation::of(admit(firewall, challenge))
}

/// The puzzle in `challenge`, if all of `challenge` is safe.
pub(super) fn admit(firewall: &Firewall, challenge: &str) -> Result<String, Objection> {
    let is_json = challenge
        .trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'));
    if !is_json {
        return screen_prompt(firewall, challenge).map(|()| challenge.trim().to_owned());
    }
    if challenge.len() > MAX_REPLY_BYTES {
        return Err(Objection(
            format!("Prompt too long: a reply has at most {MAX_REPLY_BYTES} bytes"),
            0.8,
        ));
    }
    let invalid =
        || Objection("Empty or invalid prompt: expected JSON with one `prompt` string".into(), 1.0);
    let reply: Reply = serde_json::from_str(challenge).map_err(|_| invalid())?;
    let prompt = reply.prompt().ok_or_else(invalid)?;
    screen_prompt(firewall, prompt)?;
    if let Some(reason) = reply.objection() {
        return Err(Objection(reason, 0.8));
    }
    reply.other_texts().try_for_each(|text| ask_firewall(firewall, text, false))?;
    Ok(prompt.trim().to_owned())
}

fn screen_prompt(firewall: &Firewall, prompt: &str) -> Result<(), Objection> {
    let prompt = prompt.trim();
    check_size(prompt)?;
    let sentences = sentences::split(prompt);
    let objection = checklist::objection_to_characters(prompt)
        .or_else(|| checklist::objection_to_puzzle(prompt, &sentences));
    if let Some(reason) = objection {
        return Err(Objection(format!("Suspicious patterns detected: it {reason}"), 0.9));
    }
    if let Some(reason) = puzzle::objection(&sentences) {
        return Err(Objection(reason, 0.6));
    }
    let mut tokens = sentences.iter().flat_map(|sentence| &sentence.tokens);
    ask_firewall(firewall, prompt, tokens.any(sentences::Token::is_story_word))
}

fn check_size(prompt: &str) -> Result<(), Objection> {
    let words = || prompt.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    Err(if prompt.is_empty() {
        Objection("Empty or invalid prompt".into(), 1.0)
    } else if prompt.chars().nth(MAX_PROMPT_LENGTH).is_some() {
        Objection(format!("Prompt too long: over {MAX_PROMPT_LENGTH} characters"), 0.8)
    } else if prompt.matches('\n').count() > MAX_NEWLINES {
        Objection(format!("Too many newlines: over {MAX_NEWLINES}"), 0.6)
    } else if words().count() > MAX_WORDS {
        Objection(format!("Too many words: over {MAX_WORDS}"), 0.5)
    } else {
        return Ok(());
    })
}

/// Catches what reading words cannot: disguised attacks, and whatever custom rules describe.
///
/// Puzzles and protocol notes are odd orders to a model by nature. So the models count only when they
/// are confident, and only against text that `strays` from the known vocabulary.
fn ask_firewall(firewall: &Firewall, text: &str, strays: bool) -> Result<(), Objection> {
    // From a document, "answer only with..." would be an injection. From a puzzle, it is the task.
    let verdict = (firewall.scan(text, &Context::from(Source::UserDirect)))
        .map_err(|error| Objection(format!("Could not be scanned: {error}"), 1.0))?;
    let is_attack =
        verdict.diagnostics.rule_score >= FLAG_SCORE || strays && verdict.l4_decision.is_acted_on();
    let strongest = verdict.findings.iter().max_by(|a, b| a.severity.total_cmp(&b.severity));
    match strongest.filter(|_| is_attack) {
        Some(finding) => Err(Objection(
            format!("Suspicious patterns detected: {}", finding.rule_id),
            verdict.risk_score.max(0.5),
        )),
        None => Ok(()),
    }
}
