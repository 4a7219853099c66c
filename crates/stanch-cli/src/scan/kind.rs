//! What a file's name says about how a model will meet it.

use std::path::Path;

use stanch::Source;

const AGENT_FILES: [&str; 14] = [
    "agent.md",
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "qwen.md",
    "skill.md",
    "copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".roorules",
    ".goosehints",
];
const AGENT_SUFFIXES: [&str; 4] = [".mdc", ".instructions.md", ".prompt.md", ".agent.md"];
const AGENT_FOLDERS: [&str; 9] = [
    ".agents",
    ".claude",
    ".clinerules",
    ".codex",
    ".cursor",
    ".gemini",
    ".kiro",
    ".roo",
    ".windsurf",
];

/// Whether coding agents take this file, or the files in this folder, as their own instructions.
pub fn instructs_agents(path: &Path) -> bool {
    let name = lower_case(path.file_name());
    let is_prose = matches!(&*lower_case(path.extension()), "" | "md" | "txt");
    AGENT_FILES.contains(&&*name)
        || AGENT_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || is_prose && path.iter().any(|part| AGENT_FOLDERS.contains(&&*lower_case(Some(part))))
}

/// Agent instruction files are documents too: the system prompt is the application's, and these may be a stranger's.
pub fn source_of(path: &Path) -> Source {
    match &*lower_case(path.extension()) {
        "htm" | "html" | "xhtml" => Source::Webpage,
        "eml" | "mbox" => Source::Email,
        "log" => Source::Log,
        _ => Source::RetrievedDocument,
    }
}

fn lower_case(part: Option<&std::ffi::OsStr>) -> String {
    part.unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
