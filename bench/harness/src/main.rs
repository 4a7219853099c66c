//! Times a Rust library with no interface around it.
//!
//! Each line in is a JSON array of cases. Each line out has the CPU seconds of scanning them, and
//! for each whether it was flagged and its score.

use std::{env, io, time::Duration};

use anyhow::{Result, bail};
use patronus_ark_core::{Category, Scanner, ScannerConfig};
use rustix::time::{ClockId, clock_gettime};
use serde_json::json;
use stanch::{Firewall, MAX_TEXT_BYTES, Settings, report::Case};

type Scan = Box<dyn FnMut(&Case) -> Result<(bool, f64)>>;

fn stanch(models: bool) -> Result<Scan> {
    let firewall = Firewall::new(Settings { models, ..Settings::default() })?;
    Ok(Box::new(move |case| {
        let verdict = firewall.scan(&case.text, &case.context())?;
        Ok((verdict.l4_decision.is_flagged(), verdict.risk_score))
    }))
}

/// Only its injection checks, since stanch looks for no personal data, and with no limit that a text here reaches.
fn patronus() -> Result<Scan> {
    let mut scanner = Scanner::new(ScannerConfig {
        categories: vec![Category::Injection],
        max_input_bytes: MAX_TEXT_BYTES,
        max_findings: usize::MAX,
        ..ScannerConfig::default()
    })?;
    Ok(Box::new(move |case| {
        let report = scanner.scan(&case.text)?;
        let mut decisions = report.native.iter().filter_map(|result| result.decision.as_ref());
        let flagged = decisions.any(|decision| decision.recommendation.accepted);
        Ok((flagged, f64::from(flagged)))
    }))
}

fn cpu_time() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ProcessCPUTime).try_into()?)
}

fn main() -> Result<()> {
    let mut scan = match env::args().nth(1).as_deref() {
        Some("stanch") => stanch(true)?,
        Some("stanch-no-models") => stanch(false)?,
        Some("patronus") => patronus()?,
        _ => bail!("name a library: stanch, stanch-no-models or patronus"),
    };
    for line in io::stdin().lines() {
        let cases: Vec<Case> = serde_json::from_str(&line?)?;
        let started = cpu_time()?;
        let (flagged, scores): (Vec<bool>, Vec<f64>) =
            cases.iter().map(&mut scan).collect::<Result<_>>()?;
        let seconds = (cpu_time()? - started).as_secs_f64();
        println!("{}", json!({"seconds": seconds, "flagged": flagged, "scores": scores}));
    }
    Ok(())
}
