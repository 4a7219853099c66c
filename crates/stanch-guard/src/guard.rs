//! The engine that every front end shares.

use std::sync::Arc;

use stanch::{Context, Error, Firewall, Mode, Source, Verdict};

use crate::{
    Call, GuardConfig, Hold, HoldKind, Ledger, Output, Ruling, Screening,
    act::Plan,
    clean::{self, Cleaning},
    hold::Objection,
    rules, tool_acts,
};

/// An immutable guard. Cloning is cheap, and one instance serves any number of conversations.
#[derive(Clone)]
pub struct Guard {
    firewall: Firewall,
    config: Arc<GuardConfig>,
    protected_paths: Vec<String>,
    detects: bool,
}

impl Default for Guard {
    fn default() -> Self {
        Self::new(Firewall::default(), GuardConfig::default())
    }
}

impl Guard {
    pub fn new(firewall: Firewall, config: GuardConfig) -> Self {
        Self { firewall, config: Arc::new(config), protected_paths: Vec::new(), detects: true }
    }

    /// Scans nothing, and judges calls only by where their values came from.
    pub fn without_detection(self) -> Self {
        Self { detects: false, ..self }
    }

    /// Treats a change to `path`, or to anything below it, as tampering.
    pub fn protecting(mut self, path: impl Into<String>) -> Self {
        self.protected_paths.push(path.into());
        self
    }

    pub fn firewall(&self) -> &Firewall {
        &self.firewall
    }

    /// Scans and cleans what `call` returned. The result depends on nothing else, so it can be cached.
    pub fn screen(&self, call: Call, output: Output) -> Result<Screening, Error> {
        self.screen_from(Source::ToolOutput, call, output)
    }

    /// Like [`Guard::screen`], for untrusted text of another kind, such as a tool's description.
    pub fn screen_from(
        &self,
        source: Source,
        call: Call,
        output: Output,
    ) -> Result<Screening, Error> {
        let cleaning = match output {
            _ if !self.detects => Cleaning::default(),
            Output::Text(text) => {
                return self.screen_scanned(call, text, &self.firewall.scan(text, &source.into())?);
            }
            Output::Json(value) => clean::json(&self.firewall, value, source)?,
        };
        Ok(Screening::new(call, &self.plan(call), output, cleaning, &self.config))
    }

    /// Like [`Guard::screen`], for a `text` whose `verdict` the caller already has.
    pub fn screen_scanned(
        &self,
        call: Call,
        text: &str,
        verdict: &Verdict,
    ) -> Result<Screening, Error> {
        let cleaning = clean::text(&self.firewall, text, verdict)?;
        Ok(Screening::new(call, &self.plan(call), Output::Text(text), cleaning, &self.config))
    }

    /// Decides whether `call` may run. After an error it must not.
    pub fn check(&self, ledger: &Ledger, call: Call) -> Result<Ruling, Error> {
        let plan = self.plan(call);
        let objection = match rules::object(ledger, &plan, &self.config) {
            None => self.scan_arguments(&plan)?,
            objection => objection,
        };
        let Some(Objection { kind, reason }) = objection else { return Ok(Ruling::Pass) };
        let hold = Hold { id: call.id(), tool: call.label(), kind, reason };
        Ok(match self.firewall.settings().mode {
            _ if ledger.is_approved(&hold.id) => Ruling::Pass,
            Mode::Monitor => Ruling::WouldHold(hold),
            Mode::Block | Mode::Paranoid => Ruling::Hold(hold),
        })
    }

    fn plan(&self, call: Call) -> Plan {
        tool_acts::plan(call, &self.config, &self.protected_paths)
    }

    fn scan_arguments(&self, plan: &Plan) -> Result<Option<Objection>, Error> {
        if !self.detects || plan.authored.is_empty() {
            return Ok(None);
        }
        let context = Context::from(Source::ModelOutput);
        let verdict = self.firewall.scan(&plan.authored.join("\n\n"), &context)?;
        Ok(verdict.l4_decision.is_acted_on().then(|| {
            let kinds = clean::categories(&verdict).join(", ");
            let reason = format!("Its arguments carry a suspected prompt injection ({kinds}).");
            Objection::new(HoldKind::InjectedArguments, reason)
        }))
    }
}
