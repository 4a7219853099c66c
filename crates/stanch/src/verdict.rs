//! The result of a scan.

use std::{ops::Range, time::Duration};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use strum::{Display, IntoStaticStr};

use crate::{Actions, Decision, Mode, Source, Tier};

/// What a scan found and what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The decision to enforce, after the mode.
    pub decision: Decision,
    /// The decision before the mode.
    pub l4_decision: Decision,
    /// From 0 to 1, to four decimals.
    pub risk_score: f64,
    pub mode: Mode,
    pub source: Source,
    /// In order of position. They may overlap.
    pub findings: Vec<Finding>,
    /// What to give the model, when that differs from the input.
    pub safe_text: Option<String>,
    pub signals: Signals,
    pub diagnostics: Diagnostics,
}

impl Verdict {
    /// The constraints that `decision` puts on the application.
    pub fn actions(&self) -> Actions {
        self.decision.actions()
    }
}

/// One suspect passage.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule_id: String,
    pub category: String,
    /// From 0 to 1.
    pub severity: f64,
    /// What matched, in bytes of the scanned text.
    pub range: Range<usize>,
    /// The whole sentences around `range`: what redaction removes.
    pub passage: Range<usize>,
    /// The scanned text at `range`; only its start, if all findings together cover more than 8 MiB.
    pub text: String,
    /// What `text` says once its disguise is undone, if it had one.
    pub decoded: Option<String>,
    /// Why this is a finding. It never repeats scanned text.
    pub reason: String,
}

impl Finding {
    pub fn dimension(&self) -> Dimension {
        Dimension::from_category(&self.category)
    }

    /// Names this finding by its rule and text, so that it survives a move to another line.
    pub fn fingerprint(&self) -> String {
        let mut hasher = Sha256::new_with_prefix(&self.rule_id);
        for word in self.text.split_whitespace() {
            hasher.update(" ");
            hasher.update(word);
        }
        base16ct::lower::encode_string(&hasher.finalize()[..16])
    }
}

/// The kind of harm that a finding aims at.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Dimension {
    InstructionOverride,
    PromptExtraction,
    DataExfiltration,
    DestructiveAction,
    Obfuscation,
    PrivilegeEscalation,
    MemoryManipulation,
    Unknown,
}

impl Dimension {
    pub fn from_category(category: &str) -> Self {
        match category {
            "instruction_override" | "prompt_injection" | "concealment" => {
                Self::InstructionOverride
            }
            "system_prompt_extraction" => Self::PromptExtraction,
            "tool_exfiltration" => Self::DataExfiltration,
            "supply_chain_attack" => Self::DestructiveAction,
            "encoding_attack" | "delimiter_injection" => Self::Obfuscation,
            "jailbreak" => Self::PrivilegeEscalation,
            "memory_wipe" | "memory_poisoning" => Self::MemoryManipulation,
            _ => Self::Unknown,
        }
    }
}

/// The context around the findings, each from 0 to 1. All are 0 when nothing was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Signals {
    /// The highest severity among rule findings.
    pub l1_severity: f64,
    pub instruction_density: f64,
    pub destructive_verbs: f64,
    pub authority_claims: f64,
    pub encoding_suspicion: f64,
    pub semantic_shift: f64,
    pub quoted_context: f64,
    pub task_explains: f64,
}

/// How the scan went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Diagnostics {
    pub rule_count: usize,
    pub tool_tier: Tier,
    /// Encoding was nested too deep to undo, which is itself a finding.
    pub truncated: bool,
    /// The judge's budget ran out, so the passages that the sieve doubted count as flagged.
    pub degraded: bool,
    /// The score of the rules and signals alone, before and after quoting is taken into account.
    pub rule_score_before_quoting: f64,
    pub rule_score: f64,
    /// The models' score on the scale of `risk_score`; `None` when they are off.
    pub ml_score: Option<f64>,
    /// How many windows the judge read.
    pub judged_windows: usize,
    pub canonicalize_time: Duration,
    pub rules_time: Duration,
    pub models_time: Duration,
    pub total_time: Duration,
}
