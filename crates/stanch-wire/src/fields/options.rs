//! What a middleware scans, and how.

use std::collections::BTreeMap;

use stanch::{Source, Trust};

use crate::{Unreadable, body::MAX_BODY_BYTES};

/// The options of promptlint's middleware, with safe defaults.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldOptions {
    /// Dotted paths, where `*` is any list index. Every text beneath one is scanned.
    pub scan_fields: Vec<String>,
    /// In bytes, before and after decompression.
    pub max_body_size: usize,
    /// The most texts that one body may hold.
    pub max_fields: usize,
    /// The source of a field that has no other.
    pub source: Source,
    /// By pattern, or by concrete path such as `messages[0].content`. Wins over roles.
    pub field_sources: BTreeMap<String, Source>,
    /// Keyed like `field_sources`. Nothing in a body can grant trust.
    pub field_trust: BTreeMap<String, Trust>,
    /// By the `role` of the message around a field, over the usual roles.
    pub role_sources: BTreeMap<String, Source>,
    pub unscannable: Unscannable,
}

impl Default for FieldOptions {
    fn default() -> Self {
        Self {
            scan_fields: ["messages.*.content", "prompt", "input", "text"].map(Into::into).into(),
            max_body_size: MAX_BODY_BYTES,
            max_fields: 50_000,
            source: Source::UserDirect,
            field_sources: BTreeMap::new(),
            field_trust: BTreeMap::new(),
            role_sources: BTreeMap::new(),
            unscannable: Unscannable::default(),
        }
    }
}

impl FieldOptions {
    pub(super) fn source_of_role(&self, role: &str) -> Option<Source> {
        self.role_sources.get(role).copied().or(match role {
            "user" => Some(Source::UserDirect),
            "tool" | "function" => Some(Source::ToolOutput),
            "assistant" | "model" => Some(Source::ModelOutput),
            "system" | "developer" => Some(Source::SystemInstruction),
            _ => None,
        })
    }
}

/// What to do with a body that was not scanned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unscannable {
    /// Forwards it. Anyone can then get past the scan by padding or breaking a body.
    Allow,
    /// Refuses it if it could hide a prompt. Uploads, forms and JSON without the fields go on.
    #[default]
    BlockSuspect,
    /// Refuses it.
    Block,
}

impl Unscannable {
    pub fn refuses(self, cause: &Unreadable) -> bool {
        use Unreadable::{NoScannableFields, NonObjectJson, NotJson};
        match self {
            Self::Allow => false,
            Self::BlockSuspect => !matches!(cause, NotJson | NonObjectJson | NoScannableFields),
            Self::Block => true,
        }
    }
}
