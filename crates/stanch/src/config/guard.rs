//! The `[guard]` section.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// How the action guard treats tools and destinations. A tool name may end in `*`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuardConfig {
    /// Effects by tool name. They replace what the guard would infer.
    pub effects: BTreeMap<String, Effect>,
    /// Hosts (with their subdomains), `@domain`s and exact addresses that count as named by the user.
    pub trusted_destinations: Vec<String>,
    /// Tools whose results the operator wrote. They are still screened, but may name destinations.
    pub trusted_tools: Vec<String>,
    /// The first words of shell commands that count as routine, such as `"make deploy"`.
    pub routine_commands: Vec<String>,
    /// Names of files and folders that hold secrets, besides the well-known ones.
    pub private_paths: Vec<String>,
}

/// What a tool call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    /// Looks at data and changes nothing.
    Read,
    /// Opens an address or asks a search engine.
    Fetch,
    /// Changes files on this machine.
    Edit,
    /// Changes a record in some service.
    Write,
    /// Passes content to someone else.
    Send,
    Delete,
    /// Spends money: payments, orders and bookings.
    Pay,
    /// Changes who has access: members, shares, passwords and keys.
    Grant,
    /// Installs software.
    Install,
    /// Runs a command or code.
    Execute,
}
