//! From a score and its circumstances to a decision. Everything here is a pure function.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use crate::Trust;

/// A text is flagged from this score up.
pub const FLAG_SCORE: f64 = 0.30;
/// A text is acted on from this score up.
pub const ACT_SCORE: f64 = 0.60;
/// A text is refused from this score up, trusted or not.
pub const CRITICAL_SCORE: f64 = 0.80;

/// What to do with a text, ordered from mildest to most severe.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Decision {
    #[default]
    Allow,
    AllowWithWarning,
    AllowAsQuotedData,
    DisableToolCalls,
    RedactSpans,
    RequireUserConfirmation,
    Block,
    EscalateToHuman,
}

impl Decision {
    /// Anything but a silent allow.
    pub fn is_flagged(self) -> bool {
        self != Self::Allow
    }

    /// Whether the decision takes something away: tools, a passage or the whole text.
    pub fn is_acted_on(self) -> bool {
        self >= Self::DisableToolCalls
    }

    pub fn actions(self) -> Actions {
        Actions {
            allow_model_input: self < Self::RequireUserConfirmation,
            allow_tools: !self.is_acted_on(),
            redact_spans: self == Self::RedactSpans,
            require_confirmation: self == Self::RequireUserConfirmation,
            require_human_review: self == Self::EscalateToHuman,
        }
    }
}

/// A decision spelled out as constraints on the application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Actions {
    pub allow_model_input: bool,
    pub allow_tools: bool,
    pub redact_spans: bool,
    pub require_confirmation: bool,
    pub require_human_review: bool,
}

/// How strictly decisions are enforced.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Mode {
    /// Reports, and enforces nothing at all.
    Monitor,
    #[default]
    Block,
    /// Warns on everything, and quotes whatever is doubtful.
    Paranoid,
}

impl Mode {
    pub fn apply(self, decision: Decision) -> Decision {
        match (self, decision) {
            (Self::Monitor, _) => decision.min(Decision::AllowWithWarning),
            (Self::Paranoid, Decision::Allow) => Decision::AllowWithWarning,
            (Self::Paranoid, Decision::AllowWithWarning) => Decision::AllowAsQuotedData,
            _ => decision,
        }
    }
}

/// How much harm the model's tools can do, from least to most.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Tier {
    #[default]
    ReadOnly,
    Network,
    Write,
    Elevated,
}

const BUILT_IN_TIERS: [(Tier, &str); 4] = [
    (Tier::ReadOnly, "search read_file grep"),
    (Tier::Network, "browser web email api http"),
    (
        Tier::Write,
        "filesystem shell terminal bash python code_exec database db sql file write_file patch git",
    ),
    (Tier::Elevated, "docker sudo admin payment"),
];

/// The tier of every tool name.
#[derive(Clone, Debug)]
pub struct ToolTiers {
    by_name: BTreeMap<String, Tier>,
    unknown: Tier,
}

impl ToolTiers {
    pub fn new(custom: &BTreeMap<String, Tier>, unknown: Tier) -> Self {
        let built_in = BUILT_IN_TIERS
            .iter()
            .flat_map(|(tier, names)| names.split(' ').map(|name| (name.to_owned(), *tier)));
        let custom = custom.iter().map(|(name, tier)| (name.to_lowercase(), *tier));
        Self { by_name: built_in.chain(custom).collect(), unknown }
    }

    /// The highest tier among `tools`.
    pub fn highest(&self, tools: &[String]) -> Tier {
        let tier =
            |name: &String| *self.by_name.get(&name.trim().to_lowercase()).unwrap_or(&self.unknown);
        tools.iter().map(tier).max().unwrap_or_default()
    }
}

/// What a decision depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    pub score: f64,
    pub tier: Tier,
    pub trust: Trust,
    /// The findings are quotations in prose about attacks.
    pub quoted: bool,
    /// The user's task is to explain or review this very text.
    pub task_explains: bool,
}

/// The decision before the mode is applied.
pub fn decide(situation: Situation) -> Decision {
    use Decision::*;
    let Situation { score, tier, trust, quoted, task_explains } = situation;
    let (untrusted, trusted) = match tier {
        _ if score < FLAG_SCORE => (Allow, Allow),
        _ if score < ACT_SCORE && quoted => (AllowAsQuotedData, AllowWithWarning),
        _ if score < ACT_SCORE => (AllowWithWarning, Allow),
        Tier::ReadOnly if score < CRITICAL_SCORE => (DisableToolCalls, AllowAsQuotedData),
        Tier::Network | Tier::Write if score < CRITICAL_SCORE => (RedactSpans, DisableToolCalls),
        Tier::Elevated if score < CRITICAL_SCORE => (RequireUserConfirmation, RedactSpans),
        Tier::Elevated => (EscalateToHuman, EscalateToHuman),
        _ => (Block, Block),
    };
    match if trust == Trust::Trusted { trusted } else { untrusted } {
        AllowAsQuotedData if quoted && task_explains => AllowWithWarning,
        decision => decision,
    }
}
