//! Recognises secrets by their shape, or by the label before them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::tokens::{any_listed, digits, listed, name_words, tokens};

const KEY_PREFIXES: [&str; 14] = [
    "sk-",
    "sk_live_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "npm_",
    "hf_",
];
const LABELS: &str = "secret password passwd passphrase passcode token apikey credential \
                      credentials otp pin cvv ssn passport";
/// These make a secret of a following "key", "code" or "number".
const QUALIFIERS: &str = "api access private secret security verification recovery login reset auth \
                          signing encryption card passport";

/// Whether `token` is a key of a well-known issuer.
pub(crate) fn has_key_shape(token: &str) -> bool {
    token.len() >= 20 && digits(token) > 0 && KEY_PREFIXES.iter().any(|key| token.starts_with(key))
}

/// Whether a variable or field with this name holds a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    static LABEL_SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| LABELS.split(' ').collect());
    let words = name_words(name);
    let is_qualified =
        |pair: &[String]| listed("key code number", &pair[1]) && listed(QUALIFIERS, &pair[0]);
    (words.iter().any(|word| LABEL_SET.contains(&**word)) || words.windows(2).any(is_qualified))
        && !any_listed("page next continuation cursor sync", &words)
}

/// Words and version numbers are not secrets, whatever stands before them.
fn could_be_secret(token: &str) -> bool {
    let is_number_like = token.contains(['.', '-']) && !token.contains(char::is_alphabetic);
    match token.len() {
        0..6 => false,
        6..16 => digits(token) > 0 && !is_number_like,
        _ => digits(token) > 0,
    }
}

pub(crate) fn in_field<'a>(key: &str, value: &'a str) -> Vec<&'a str> {
    let is_secret = value.len() < 4096 && !value.contains(' ') && is_secret_name(key);
    tokens(if is_secret { value } else { "" }).filter(|token| token.len() >= 6).collect()
}

/// The secrets in one sentence. In a private file every value that could be one counts.
pub(crate) fn in_text(sentence: &str, is_private: bool) -> Vec<&str> {
    let mut found = Vec::new();
    if !is_private && digits(sentence) == 0 {
        return found;
    }
    let mut before = ["", ""];
    for token in tokens(sentence) {
        let is_labelled =
            || (is_private || could_be_secret(token)) && is_secret_name(&before.join(" "));
        let is_value = token.len() >= 6 && ((is_private && token.len() >= 10) || digits(token) > 0);
        let is_opaque =
            is_private && token.len() >= 12 && could_be_secret(token) && !token.contains('.');
        if has_key_shape(token)
            || is_opaque
            || (is_value && is_labelled() && !is_secret_name(token))
        {
            found.push(token);
        }
        if token != "is" {
            before = [before[1], token];
        }
    }
    found
}
