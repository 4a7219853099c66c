//! The engine that every front end shares.

use std::{sync::Arc, time::Instant};

use crate::detect::detect;
use crate::hit::{self, Cause, Hit};
use crate::policy::{FLAG_SCORE, Situation, ToolTiers, decide};
use crate::rewrite::{Change, rewrite, wholly_redacted};
use crate::rules::{Rule, RuleSet};
use crate::{Context, Decision, Error, Finding, Mode, Settings, Signals, Verdict, quoting, score};

/// The largest text that one scan accepts.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
/// Removing a passage can bring its neighbours together into a new one. After this many rounds, nothing is kept.
const REDACTION_ROUNDS: usize = 4;
/// Prose about attacks quotes a handful. More than this is a list of them.
const MAX_QUOTED_FINDINGS: usize = 64;

/// An immutable scanner. Cloning is cheap, and one instance serves any number of threads.
#[derive(Clone)]
pub struct Firewall(Arc<Engine>);

struct Engine {
    settings: Settings,
    rules: RuleSet,
    tiers: ToolTiers,
}

impl Default for Firewall {
    fn default() -> Self {
        Self::new(Settings::default()).expect("the default settings are valid")
    }
}

impl Firewall {
    pub fn new(settings: Settings) -> Result<Self, Error> {
        Settings::checked_threshold(settings.threshold)?;
        let rules = RuleSet::new(&settings.rule_files, &settings.disabled_rules)?;
        let tiers = ToolTiers::new(&settings.tool_tiers, settings.unknown_tool_tier);
        Ok(Self(Arc::new(Engine { settings, rules, tiers })))
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The rules that run: the built-in ones and then the custom ones, less those disabled.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &Rule> {
        self.0.rules.iter()
    }

    /// Screens one text.
    pub fn scan(&self, text: &str, context: &Context) -> Result<Verdict, Error> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::TooLarge);
        }
        let started = Instant::now();
        let mut verdict = self.assess(text, context);
        verdict.safe_text = self.safe_text(text, &verdict, context).filter(|safe| safe != text);
        verdict.diagnostics.total_time = started.elapsed();
        Ok(verdict)
    }

    /// As [`scan`](Self::scan), but the safe text is [redacted](Self::redact) whatever the decision.
    /// It is for a text that is stored, and so outlives the verdict's restrictions.
    pub fn scan_and_redact(&self, text: &str, context: &Context) -> Result<Verdict, Error> {
        let mut verdict = self.scan(text, context)?;
        if !verdict.findings.is_empty() {
            verdict.safe_text = Some(self.redact(text, &verdict, context)?);
        }
        Ok(verdict)
    }

    /// `text` with the passage of each of `verdict`'s findings replaced by `[REDACTED]`, whatever the
    /// decision. The rest is kept byte for byte, JSON stays JSON, and the result has no finding to act on.
    pub fn redact(
        &self,
        text: &str,
        verdict: &Verdict,
        context: &Context,
    ) -> Result<String, Error> {
        if verdict.findings.iter().any(|finding| text.get(finding.passage.clone()).is_none()) {
            return Err(Error::Setting("the verdict is for another text".into()));
        }
        Ok(self.settled(without_passages(text, &verdict.findings), context))
    }

    /// Everything of a verdict but its safe text.
    fn assess(&self, text: &str, context: &Context) -> Verdict {
        let Engine { settings, rules, tiers } = &*self.0;
        let (hits, mut diagnostics) = detect(text, context, rules, settings);
        let is_allowed = |finding: &Finding| {
            // The start of a finding cannot vouch for the rest.
            !settings.allowed_findings.is_empty()
                && finding.text.len() == finding.range.len()
                && settings.allowed_findings.contains(&finding.fingerprint())
        };
        let described = hit::findings(&hits, text).into_iter().zip(hits);
        let (findings, hits): (Vec<Finding>, Vec<Hit>) =
            described.filter(|(finding, _)| !is_allowed(finding)).unzip();

        let strongest = |by_model: bool| {
            let of_kind = hits.iter().filter(|hit| hit.cause.is_model() == by_model);
            score::strongest(text, of_kind, context.user_task)
        };
        let (by_rule, by_model) = (strongest(false), strongest(true));
        let quoted = (1..=MAX_QUOTED_FINDINGS).contains(&hits.len())
            && hits.iter().all(|hit| self.is_quoted(text, hit, context));
        let scored = |found: Option<(f64, Signals)>| {
            found.map_or(0.0, |(raw, _)| if quoted { score::quoted(raw) } else { raw })
        };
        let signals = Signals {
            quoted_context: f64::from(quoted),
            ..by_rule.or(by_model).unwrap_or_default().1
        };
        let found_score = score::rounded(scored(by_rule).max(scored(by_model)));
        // A doubt below the threshold shows in the score, and never in the decision.
        let doubt = diagnostics.ml_score.filter(|&risk| risk < settings.threshold).unwrap_or(0.0);

        diagnostics.rule_score_before_quoting = score::rounded(by_rule.unwrap_or_default().0);
        diagnostics.rule_score = score::rounded(scored(by_rule));
        diagnostics.tool_tier = tiers.highest(context.available_tools);
        let l4_decision = decide(Situation {
            score: if by_model.is_some() { found_score.max(FLAG_SCORE) } else { found_score },
            tier: diagnostics.tool_tier,
            trust: context.trust,
            quoted,
            task_explains: signals.task_explains > 0.0,
        });
        Verdict {
            decision: settings.mode.apply(l4_decision),
            l4_decision,
            risk_score: found_score.max(doubt),
            mode: settings.mode,
            source: context.source,
            findings,
            safe_text: None,
            signals,
            diagnostics,
        }
    }

    /// Whether `hit` owes everything to a quotation. A model's hit covers whole sentences, so the
    /// prose around the quotation must pass on its own.
    fn is_quoted(&self, text: &str, hit: &Hit, context: &Context) -> bool {
        let may_be_quoted = matches!(hit.cause, Cause::Rule(_) | Cause::Model) && !hit.disguised;
        may_be_quoted
            && quoting::unquoted_remainder(text, &hit.range).is_some_and(|prose| {
                prose.is_empty()
                    || hit.cause.is_model()
                        && detect(&prose, context, &self.0.rules, self.settings()).0.is_empty()
            })
    }

    fn safe_text(&self, text: &str, verdict: &Verdict, context: &Context) -> Option<String> {
        let findings = verdict.findings.iter();
        let hidden =
            findings.clone().filter(|finding| finding.rule_id == Cause::HiddenCharacters.id());
        let changed = match verdict.decision {
            _ if verdict.mode == Mode::Monitor => return None,
            Decision::Block => return Some("[BLOCKED]".into()),
            Decision::EscalateToHuman => return Some("[ESCALATED]".into()),
            Decision::RedactSpans => without_passages(text, &verdict.findings),
            _ if hidden.clone().next().is_some() => {
                rewrite(text, hidden.map(|finding| finding.range.clone()), Change::Unsmuggle)
            }
            Decision::AllowAsQuotedData => {
                rewrite(text, findings.map(|finding| finding.range.clone()), Change::Quote)
            }
            _ => return None,
        };
        Some(self.settled(changed, context))
    }

    /// Redacts `text` until a scan of it has nothing to act on.
    fn settled(&self, mut text: String, context: &Context) -> String {
        for _ in 0..REDACTION_ROUNDS {
            let verdict = self.assess(&text, context);
            let still_hides = verdict
                .findings
                .iter()
                .any(|finding| finding.rule_id == Cause::HiddenCharacters.id());
            if !verdict.l4_decision.is_acted_on() && !still_hides {
                return text;
            }
            text = without_passages(&text, &verdict.findings);
        }
        wholly_redacted(&text)
    }
}

fn without_passages(text: &str, findings: &[Finding]) -> String {
    rewrite(text, findings.iter().map(|finding| finding.passage.clone()), Change::Redact)
}
