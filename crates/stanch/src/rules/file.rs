//! The YAML rule file, and the mistakes that can be made in one.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_saphyr::Spanned;

use crate::{Error, RuleFile};

/// The newest rule file format that this release reads. A file without `version` is of this one.
const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contents {
    version: Option<Spanned<u32>>,
    /// Named pieces of phrases, used as `{name}`.
    #[serde(default)]
    pub terms: BTreeMap<String, String>,
    pub rules: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: Spanned<String>,
    pub category: String,
    pub severity: Spanned<f64>,
    pub description: Option<String>,
    pub pattern: Option<Spanned<String>>,
    pub phrase: Option<Spanned<String>>,
    pub unless_after: Option<Spanned<String>>,
    #[serde(default)]
    pub keywords: Vec<Spanned<String>>,
    #[serde(default)]
    pub outside_chat: bool,
    #[serde(default)]
    pub examples: Examples,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    #[serde(rename = "match")]
    pub matching: Vec<Spanned<String>>,
    #[serde(rename = "no_match")]
    pub not_matching: Vec<Spanned<String>>,
}

impl RuleFile {
    pub(super) fn parse(&self) -> Result<Contents, Error> {
        let contents: Contents = serde_saphyr::from_str(&self.yaml).map_err(|error| {
            let line = error.location().map_or(1, |location| location.line() as usize);
            Error::at_line(&self.name, &self.yaml, line, error.without_snippet().to_string())
        })?;
        match &contents.version {
            Some(version) if version.value != VERSION => Err(self.error_at(
                version,
                format!("this release of stanch reads rule file version {VERSION} only"),
            )),
            _ => Ok(contents),
        }
    }

    pub(super) fn error_at<T>(&self, value: &Spanned<T>, message: impl Into<String>) -> Error {
        Error::at_line(&self.name, &self.yaml, value.referenced.line() as usize, message)
    }
}
