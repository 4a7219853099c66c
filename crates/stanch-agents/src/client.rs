//! The four agents, and where each keeps its settings.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Client {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

/// Whose settings hold the hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    /// The working folder's.
    Project,
}

impl Client {
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Cursor => "Cursor",
        }
    }

    pub fn folder(self, scope: Scope) -> Result<PathBuf> {
        let name = format!(".{self}");
        let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let moved = match (scope, self) {
            (Scope::Project, _) => Some(env::current_dir()?.join(&name)),
            (_, Self::Claude) => variable("CLAUDE_CONFIG_DIR"),
            (_, Self::Codex) => variable("CODEX_HOME"),
            (_, Self::Gemini) => variable("GEMINI_CLI_HOME").map(|home| home.join(&name)),
            (_, Self::Cursor) => None,
        };
        moved.or_else(|| Some(env::home_dir()?.join(&name))).context("cannot find the home folder")
    }

    pub fn hooks_file(self, scope: Scope) -> Result<PathBuf> {
        Ok(self.folder(scope)?.join(match self {
            Self::Claude | Self::Gemini => "settings.json",
            Self::Codex | Self::Cursor => "hooks.json",
        }))
    }

    /// Whether this user has the client: its settings folder, or its program on the path.
    pub fn is_present(self) -> bool {
        let folders = env::var_os("PATH").unwrap_or_default();
        self.folder(Scope::User).is_ok_and(|folder| folder.is_dir())
            || env::split_paths(&folders).any(|folder| folder.join(self.to_string()).is_file())
    }

    /// The events that stanch needs.
    pub(crate) fn events(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[
                "SessionStart",
                "UserPromptSubmit",
                "PreToolUse",
                "PostToolUse",
                "PostToolUseFailure",
            ],
            Self::Codex => &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"],
            Self::Gemini => &["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool"],
            Self::Cursor => &[
                "beforeSubmitPrompt",
                "preToolUse",
                "beforeShellExecution",
                "beforeMCPExecution",
                "beforeReadFile",
                "postToolUse",
                "postToolUseFailure",
            ],
        }
    }
}
