//! Shows whether a client is really protected: wired in, switched on, and able to stop an attack.

mod drill;

use std::{fs, path::Path};

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use crate::{
    Client, Scope, Store,
    install::{self, HookCommand, handlers},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    Passed(String),
    /// Something that stanch cannot see for itself.
    Unknown(String),
    Failed(String),
}

/// Examines one client. `own_program` is the running `stanch`.
pub fn examine(client: Client, store: &Store, own_program: &Path) -> Vec<Check> {
    let mut checks = Vec::new();
    if let Err(error) = examine_in_turn(client, store, own_program, &mut checks) {
        checks.push(Check::Failed(format!("{error:#}")));
    }
    checks
}

fn examine_in_turn(
    client: Client,
    store: &Store,
    own_program: &Path,
    checks: &mut Vec<Check>,
) -> Result<()> {
    let (scope, command) = wiring(client)?;
    let file = client.hooks_file(scope)?;
    checks.push(Check::Passed(format!(
        "all {} events are hooked in {}",
        client.events().len(),
        file.display()
    )));
    switches(client, &file)?;

    // A project's settings could name any program.
    let is_own = fs::canonicalize(&command.program).ok() == fs::canonicalize(own_program).ok();
    ensure!(
        scope == Scope::User || is_own,
        "the project's hooks run {}, which is not this program; run `stanch install --project {client}`",
        command.program
    );
    drill::run(client, &command)?;
    checks.push(Check::Passed(
        "in a drill, the hook caught an injection and held the call that it asked for".into(),
    ));

    checks.push(match store.last_seen(client.into())? {
        Some(time) => Check::Passed(format!("{} last called the hook at {time}", client.title())),
        None => Check::Unknown(format!(
            "{} has not called the hook yet; restart it and send a prompt",
            client.title()
        )),
    });
    if client == Client::Gemini {
        checks.push(Check::Unknown(
            "Gemini CLI runs no hooks in a folder that you have not trusted".into(),
        ));
    }
    Ok(())
}

fn settings(path: &Path) -> Result<Value> {
    Ok(install::read(path)?.1.to_serde_value().unwrap_or_default())
}

fn wiring(client: Client) -> Result<(Scope, HookCommand)> {
    let mut problem = "stanch is not installed".to_owned();
    for scope in [Scope::User, Scope::Project] {
        let settings = settings(&client.hooks_file(scope)?)?;
        let (hooked, missing): (Vec<&str>, Vec<&str>) =
            client.events().iter().partition(|event| !handlers(&settings, event).is_empty());
        match hooked.first().and_then(|event| handlers(&settings, event).pop()) {
            Some(command) if missing.is_empty() => return Ok((scope, command)),
            Some(_) => {
                problem =
                    format!("these events are not hooked for every tool: {}", missing.join(", "))
            }
            None => {}
        }
    }
    bail!("{problem}; run `stanch install {client}`")
}

/// Fails if some setting keeps the hooks in `hooks_file` from running.
fn switches(client: Client, hooks_file: &Path) -> Result<()> {
    if client == Client::Codex {
        return codex_switches(hooks_file);
    }
    let local = client.folder(Scope::Project)?.join("settings.local.json");
    for path in [client.hooks_file(Scope::User)?, client.hooks_file(Scope::Project)?, local] {
        let settings = settings(&path)?;
        let disabled = settings["hooksConfig"]["disabled"].as_array();
        let key = match () {
            () if settings["disableAllHooks"] == true => "disableAllHooks",
            () if settings["hooksConfig"]["enabled"] == false => "hooksConfig.enabled",
            () if disabled.is_some_and(|names| names.contains(&"stanch".into())) => {
                "hooksConfig.disabled"
            }
            () => continue,
        };
        bail!("{key} in {} switches the hooks off", path.display());
    }
    Ok(())
}

fn codex_switches(hooks_file: &Path) -> Result<()> {
    let path = Client::Codex.folder(Scope::User)?.join("config.toml");
    let config: Value =
        if path.exists() { toml::from_str(&stanch::read_text(&path)?)? } else { Value::Null };
    ensure!(
        config["features"]["hooks"] != false,
        "features.hooks in {} switches the hooks off",
        path.display()
    );
    let states = config["hooks"]["state"].as_object().into_iter().flatten();
    let ours: Vec<_> =
        states.filter(|(key, _)| key.starts_with(&*hooks_file.to_string_lossy())).collect();
    let is_trusted = |event: &&str| {
        let is_for_event = |key: &str| {
            key.replace('_', "").to_lowercase().contains(&format!(":{}:", event.to_lowercase()))
        };
        ours.iter().any(|(key, state)| {
            is_for_event(key) && state["trusted_hash"].is_string() && state["enabled"] != false
        })
    };
    ensure!(
        Client::Codex.events().iter().all(is_trusted),
        "Codex skips a hook until you trust it: start Codex, type /hooks and trust each stanch hook"
    );
    Ok(())
}
