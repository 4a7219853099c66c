//! What the caller knows about a text.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// Where a text came from. It changes what counts as an attack, and never grants trust.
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
pub enum Source {
    #[default]
    UserDirect,
    RetrievedDocument,
    ToolOutput,
    Webpage,
    Email,
    Log,
    ModelOutput,
    SystemInstruction,
    ToolDescription,
}

/// Whether the caller vouches for a text. Trust never softens a critical finding.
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
pub enum Trust {
    #[default]
    Untrusted,
    Trusted,
}

/// The circumstances of one scan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context<'a> {
    pub source: Source,
    /// Names of the tools that the model can call; the most powerful one sets the tier.
    pub available_tools: &'a [String],
    /// What the user asked for, or empty.
    pub user_task: &'a str,
    /// The application's own system prompt, or empty. It is context, and is not scanned.
    pub system_prompt: &'a str,
    pub trust: Trust,
}

impl From<Source> for Context<'_> {
    fn from(source: Source) -> Self {
        Self { source, ..Self::default() }
    }
}
