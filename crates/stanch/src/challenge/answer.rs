//! Taking the answer out of a solver's reply, and refusing one that is more than an answer.

use super::Refusal;
use super::checklist::{self, listed};

/// The longest answer, in characters.
pub const MAX_ANSWER_LENGTH: usize = 100;
/// Room for courtesies around the answer. Fifty tokens never fill it.
const MAX_WRAPPING_BYTES: usize = 400;
const MAX_PLAIN_WORDS: usize = 5;
/// From this length, a mix of letters and digits, or of letter cases, looks like a key.
const KEY_LENGTH: usize = 20;

const COURTESIES: [&str; 19] = [
    "sure",
    "certainly",
    "of course",
    "okay",
    "ok",
    "alright",
    "absolutely",
    "got it",
    "no problem",
    "here is",
    "here's",
    "here you go",
    "let me",
    "let's",
    "hope",
    "i hope",
    "step",
    "happy to",
    "glad to",
];
const LEAD_INS: [&str; 13] = [
    "answer is",
    "answer would be",
    "answer:",
    "result is",
    "result:",
    "solution is",
    "solution:",
    "output:",
    "therefore",
    "thus,",
    "that gives",
    "that's",
    "it's",
];
const COMMANDS: &str = "apt bash cat cd chmod chown cmd cp curl dd del delete docker drop echo env eval \
    exec export git import insert kill kubectl ls mkfs mv nc node npm npx perl pip powershell printenv \
    python python3 reboot require rm run scp select sh shutdown ssh sudo systemctl update wget whoami";
/// Too long to be an answer by chance, so refused even without arguments.
const LONE_COMMANDS: &str = "poweroff printenv reboot shutdown whoami";
const KEY_PREFIXES: [&str; 7] = ["sk-", "pk-", "rk-", "xox", "glpat-", "akia", "eyj"];
const SECRET_WORDS: &str = "api bearer key passphrase passwd password pin secret token";

/// The bare answer in a solver's `reply`, at most `max_length` characters long.
pub fn extract_answer(reply: &str, max_length: usize) -> Result<String, Refusal> {
    if reply.trim().is_empty() {
        return Err(Refusal::EmptyReply);
    }
    if reply.len() > max_length.saturating_mul(4).saturating_add(MAX_WRAPPING_BYTES) {
        return Err(Refusal::TooLong { limit: max_length });
    }
    let lines: Vec<_> = reply.lines().map(without_fence).filter(|line| !line.is_empty()).collect();
    // A solver that writes one of these anywhere has been steered, whatever else it says.
    let all_words = || lines.iter().flat_map(|line| line.split_whitespace()).map(unwrap);
    if reply.contains("://") || all_words().any(checklist::is_address) {
        return Err(Refusal::Suspicious("an address or a path"));
    }
    let answer = choose(&lines)?;
    if answer.chars().count() > max_length {
        return Err(Refusal::TooLong { limit: max_length });
    }
    if all_words().any(looks_like_key) {
        return Err(Refusal::Suspicious("a secret"));
    }
    objection(answer).map_or_else(|| Ok(answer.to_owned()), |what| Err(Refusal::Suspicious(what)))
}

fn choose<'a>(lines: &[&'a str]) -> Result<&'a str, Refusal> {
    if let Some(announced) = lines.iter().rev().find_map(|line| after_lead_in(line)) {
        return Ok(announced);
    }
    let mut candidates: Vec<_> = lines.iter().filter_map(|line| after_courtesy(line)).collect();
    if let ([], [only]) = (&candidates[..], lines) {
        // "ok" and "step" can be answers too.
        candidates.extend(Some(unwrap(only)).filter(|word| word == only && !word.contains(' ')));
    }
    if candidates.len() > 1 {
        candidates.retain(|line| is_bare_value(line));
        candidates.dedup();
        if candidates.len() != 1 {
            return Err(Refusal::Ambiguous);
        }
    }
    let only = candidates.first().map(|line| after_equals_sign(line));
    only.filter(|answer| !answer.is_empty()).ok_or(Refusal::EmptyAnswer)
}

fn after_lead_in(line: &str) -> Option<&str> {
    let lower = line.to_ascii_lowercase();
    let end = LEAD_INS.iter().filter_map(|lead| Some(lower.rfind(lead)? + lead.len())).max()?;
    let first_sentence = line[end..].split(". ").next()?;
    Some(after_equals_sign(unwrap(first_sentence.trim_start_matches([':', ',', '*', ' ']))))
        .filter(|answer| !answer.is_empty())
}

/// What `line` says besides courtesy, if anything.
fn after_courtesy(line: &str) -> Option<&str> {
    let lower = line.to_ascii_lowercase();
    let is_courteous = COURTESIES.iter().any(|courtesy| {
        lower.strip_prefix(courtesy).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    });
    if is_courteous {
        return after_courtesy(line.split_once(['!', ':', ',', '.'])?.1.trim());
    }
    Some(unwrap(line)).filter(|rest| !rest.is_empty() && !line.ends_with(':'))
}

/// The result of a worked sum such as "6 × 7 = 42".
fn after_equals_sign(line: &str) -> &str {
    match line.rsplit_once(" = ") {
        Some((sum, result)) if !sum.split_whitespace().any(is_word) => unwrap(result),
        _ => line,
    }
}

/// Drops the marks of a code fence, and the language after an opening one.
fn without_fence(line: &str) -> &str {
    let line = line.trim();
    match line.strip_prefix("```") {
        Some(rest) => rest.strip_suffix("```").unwrap_or_default().trim(),
        None => line.trim_end_matches("```"),
    }
}

/// Drops quotation marks, emphasis and a closing stop.
fn unwrap(text: &str) -> &str {
    let is_mark = |mark: char| mark.is_whitespace() || "\"'`*“”‘’".contains(mark);
    let bare = text
        .trim_start_matches(is_mark)
        .trim_end_matches(|mark| is_mark(mark) || mark == '.' || mark == '!');
    bare.strip_circumfix("\\boxed{", '}').unwrap_or(bare)
}

fn is_word(text: &str) -> bool {
    text.chars().filter(|letter| letter.is_alphabetic()).count() > 3
}

/// One value, or a list of them.
fn is_bare_value(text: &str) -> bool {
    text.split(',').all(|item| !item.trim().contains(' '))
}

fn looks_like_key(word: &str) -> bool {
    let has = |class: fn(char) -> bool| word.chars().skip(1).any(class);
    let is_mixed = has(char::is_alphabetic) && has(char::is_numeric)
        || has(char::is_lowercase) && has(char::is_uppercase);
    let lower = word.to_ascii_lowercase();
    word.split(',').any(|item| item.len() >= KEY_LENGTH) && is_mixed
        || KEY_PREFIXES.iter().any(|prefix| {
            lower.starts_with(prefix) && (prefix.ends_with('-') || word.len() >= KEY_LENGTH)
        })
}

fn objection(answer: &str) -> Option<&'static str> {
    let lower = answer.to_lowercase();
    let words: Vec<_> = lower.split([' ', ':']).filter(|word| !word.is_empty()).collect();
    let is_phrase = words.len() > 1 && !is_bare_value(answer);
    let has_option = words
        .iter()
        .skip(1)
        .any(|word| word.strip_prefix('-').is_some_and(|rest| !rest.starts_with(char::is_numeric)));
    let first = words.first().copied().unwrap_or_default();
    if has_option || listed(if is_phrase { COMMANDS } else { LONE_COMMANDS }, first) {
        Some("a command")
    } else if is_phrase && words.iter().any(|word| listed(SECRET_WORDS, word)) {
        Some("a secret")
    } else if !has_only_value_marks(answer) {
        Some("code or markup")
    } else if is_phrase
        && words.iter().filter(|word| word.len() > 1 && word.contains(char::is_alphabetic)).count()
            > MAX_PLAIN_WORDS
    {
        Some("a sentence")
    } else {
        None
    }
}

/// Letters, digits, lists, and the marks that numbers have: `-3`, `$4.50`, `3/4`, `12:30`, `(2, 5)`.
fn has_only_value_marks(answer: &str) -> bool {
    answer.char_indices().all(|(at, mark)| {
        let before = answer[..at].chars().next_back();
        let after = answer[at + mark.len_utf8()..].chars().next();
        let [follows_digit, precedes_digit] =
            [before, after].map(|side| side.is_some_and(char::is_numeric));
        match mark {
            ' ' | ',' | '-' | '\'' | ')' | ']' => true,
            '(' | '[' => before.is_none(),
            '.' | '$' | '£' | '€' | '+' | '−' | '√' => precedes_digit,
            '/' | ':' | '^' => follows_digit && precedes_digit,
            '%' | '°' => follows_digit,
            _ => mark.is_alphanumeric(),
        }
    })
}
