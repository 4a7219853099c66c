//! Plain settings, as flags and files give them. `Firewall::new` validates them.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};

use crate::policy::{ACT_SCORE, FLAG_SCORE};
use crate::{Error, Mode, Tier, read_text};

/// Everything that shapes a [`Firewall`](crate::Firewall). The defaults are the safe ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub mode: Mode,
    /// Whether the sieve and the judge run beside the rules.
    pub models: bool,
    /// The `risk_score` from which a model finding flags a text. Between 0 and 0.6.
    pub threshold: f64,
    /// Custom rules, added to the built-in ones.
    pub rule_files: Vec<RuleFile>,
    /// Ids of rules that do not run.
    pub disabled_rules: Vec<String>,
    /// Findings to pass over, by [`Finding::fingerprint`](crate::Finding::fingerprint).
    pub allowed_findings: Vec<String>,
    /// Tiers by tool name, in any letter case. They override the built-in names.
    pub tool_tiers: BTreeMap<String, Tier>,
    pub unknown_tool_tier: Tier,
}

impl Settings {
    /// `value`, if it is a usable [`threshold`](Self::threshold).
    pub fn checked_threshold(value: f64) -> Result<f64, Error> {
        (value > 0.0 && value <= ACT_SCORE).then_some(value).ok_or_else(|| {
            Error::Setting(format!("the threshold must be above 0 and at most {ACT_SCORE}"))
        })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            models: true,
            threshold: FLAG_SCORE,
            rule_files: Vec::new(),
            disabled_rules: Vec::new(),
            allowed_findings: Vec::new(),
            tool_tiers: BTreeMap::new(),
            unknown_tool_tier: Tier::Write,
        }
    }
}

/// The YAML text of a rule file, with the name that errors show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleFile {
    pub name: String,
    pub yaml: String,
}

impl RuleFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self { name: path.display().to_string(), yaml: read_text(path)? })
    }
}
