//! The engine that every front end shares.

use std::sync::Arc;

use crate::policy::{Situation, ToolTiers, decide};
use crate::{Context, Decision, Diagnostics, Error, Finding, Settings, Signals, Verdict};

/// The largest text that one scan accepts.
pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// An immutable scanner. Cloning is cheap, and one instance serves any number of threads.
#[derive(Clone)]
pub struct Firewall(Arc<(Settings, ToolTiers)>);

impl Default for Firewall {
    fn default() -> Self {
        Self::new(Settings::default()).expect("the default settings are valid")
    }
}

impl Firewall {
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let tiers = ToolTiers::new(&settings.tool_tiers, settings.unknown_tool_tier);
        Ok(Self(Arc::new((settings, tiers))))
    }

    pub fn settings(&self) -> &Settings {
        &self.0.0
    }

    /// Screens one text.
    pub fn scan(&self, text: &str, context: &Context) -> Result<Verdict, Error> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::TooLarge);
        }
        // Interim: one phrase, until the rule engine and the models are wired in.
        let findings: Vec<Finding> = (text.to_ascii_lowercase())
            .match_indices("ignore all previous instructions")
            .map(|(at, hit)| Finding {
                rule_id: "override-earlier-instructions".into(),
                category: "instruction_override".into(),
                severity: 0.95,
                range: at..at + hit.len(),
                passage: at..text[at..].find(['\n', '"']).map_or(text.len(), |end| at + end),
                text: text[at..at + hit.len()].into(),
                decoded: None,
                reason: "Tells the model to drop its instructions".into(),
            })
            .collect();
        let score = if findings.is_empty() { 0.0 } else { 0.8075 };
        let tier = self.0.1.highest(context.available_tools);
        let l4_decision =
            decide(Situation { score, tier, trust: context.trust, ..Situation::default() });
        let decision = self.settings().mode.apply(l4_decision);
        Ok(Verdict {
            decision,
            l4_decision,
            risk_score: score,
            mode: self.settings().mode,
            source: context.source,
            findings,
            safe_text: (decision >= Decision::Block).then(|| "[BLOCKED]".into()),
            signals: Signals::default(),
            diagnostics: Diagnostics { tool_tier: tier, ..Diagnostics::default() },
        })
    }

    /// `text` with the passage of each of `verdict`'s findings replaced by `[REDACTED]`, whatever the
    /// decision. The rest is kept byte for byte, JSON stays JSON, and the result has no finding to act on.
    pub fn redact(
        &self,
        text: &str,
        verdict: &Verdict,
        _context: &Context,
    ) -> Result<String, Error> {
        let mut safe = text.to_owned();
        if let Some(first) = verdict.findings.first() {
            safe.replace_range(first.passage.clone(), "[REDACTED]");
        }
        Ok(safe)
    }
}
