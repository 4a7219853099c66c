//! `stanch.toml`: where it is found and what it may say.

mod guard;

use std::{
    collections::BTreeMap,
    env,
    ops::Range,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::Spanned;

use crate::{Error, Firewall, Mode, RuleFile, Settings, Tier, read_text};

pub use guard::{Effect, GuardConfig};

/// The name of the config file.
pub const FILE_NAME: &str = "stanch.toml";
/// The environment variable that names a config file.
pub const PATH_VARIABLE: &str = "STANCH_CONFIG";
/// The newest format that this release reads.
pub const VERSION: u32 = 1;

/// A parsed config file. The default is an empty one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "version")]
    _version: Option<u32>,
    mode: Option<Mode>,
    models: Option<bool>,
    threshold: Option<Spanned<f64>>,
    rule_files: Vec<Spanned<PathBuf>>,
    disabled_rules: Vec<Spanned<String>>,
    allowed_findings: Vec<Spanned<String>>,
    unknown_tool_tier: Option<Tier>,
    tool_tiers: BTreeMap<String, Tier>,
    pub guard: GuardConfig,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    contents: String,
}

/// Read on its own first, because a newer format may have keys that this release does not know.
#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<u32>>,
}

impl Config {
    /// Loads `explicit`, else the file that [`PATH_VARIABLE`] names, else [`user_path`] if it exists.
    ///
    /// The working folder is never searched: whoever wrote the text under scan may have written there too.
    pub fn discover(explicit: Option<&Path>) -> Result<Self, Error> {
        let from_variable = || env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty());
        let path = (explicit.map(Path::to_owned))
            .or_else(|| from_variable().map(PathBuf::from))
            .or_else(|| user_path().filter(|path| path.symlink_metadata().is_ok()));
        path.map_or_else(|| Ok(Self::default()), |path| Self::load(&path))
    }

    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::parse(path, read_text(path)?)
    }

    /// Parses `contents`. Errors name `path`, and rule files are relative to its folder.
    pub fn parse(path: &Path, contents: String) -> Result<Self, Error> {
        let origin = Self { path: path.to_owned(), contents, ..Self::default() };
        let invalid = |error: toml::de::Error| {
            origin.error_at(error.span().unwrap_or_default(), error.message())
        };
        let header: Header = toml::from_str(&origin.contents).map_err(invalid)?;
        if let Some(version) = header.version.filter(|version| *version.get_ref() != VERSION) {
            let message = format!("this release of stanch reads config version {VERSION} only");
            return Err(origin.error_at(version.span(), message));
        }
        let parsed: Self = toml::from_str(&origin.contents).map_err(invalid)?;
        let config = Self { path: origin.path, contents: origin.contents, ..parsed };
        config.check_values()?;
        Ok(config)
    }

    /// The file that this was read from.
    pub fn path(&self) -> Option<&Path> {
        Some(self.path.as_path()).filter(|path| !path.as_os_str().is_empty())
    }

    /// The settings that the file asks for, with its rule files read.
    pub fn settings(&self) -> Result<Settings, Error> {
        let defaults = Settings::default();
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let read_rules = |path: &Spanned<PathBuf>| {
            RuleFile::read(&folder.join(path.get_ref()))
                .map_err(|error| self.error_at(path.span(), error.to_string()))
        };
        Ok(Settings {
            mode: self.mode.unwrap_or(defaults.mode),
            models: self.models.unwrap_or(defaults.models),
            threshold: self.threshold.as_ref().map_or(defaults.threshold, |value| *value.get_ref()),
            rule_files: self.rule_files.iter().map(read_rules).collect::<Result<_, _>>()?,
            disabled_rules: self.disabled_rules.iter().map(|id| id.get_ref().clone()).collect(),
            allowed_findings: (self.allowed_findings.iter())
                .map(|fingerprint| fingerprint.get_ref().to_ascii_lowercase())
                .collect(),
            tool_tiers: self.tool_tiers.clone(),
            unknown_tool_tier: self.unknown_tool_tier.unwrap_or(defaults.unknown_tool_tier),
        })
    }

    /// Builds a firewall from [`Config::settings`], perhaps since changed by flags. Unlike
    /// [`Firewall::new`], it points at the line of this file that caused an error.
    pub fn firewall(&self, settings: Settings) -> Result<Firewall, Error> {
        Firewall::new(settings).map_err(|error| {
            let Error::UnknownRule(unknown) = &error else { return error };
            match self.disabled_rules.iter().find(|id| id.get_ref() == unknown) {
                Some(id) => self.error_at(id.span(), error.to_string()),
                None => error,
            }
        })
    }

    fn check_values(&self) -> Result<(), Error> {
        if let Some(threshold) = &self.threshold
            && let Err(error) = Settings::checked_threshold(*threshold.get_ref())
        {
            return Err(self.error_at(threshold.span(), error.to_string()));
        }
        let is_fingerprint =
            |text: &str| text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        match self.allowed_findings.iter().find(|entry| !is_fingerprint(entry.get_ref())) {
            Some(entry) => Err(self.error_at(
                entry.span(),
                "expected a finding's fingerprint: 32 hexadecimal digits, as `stanch scan` prints",
            )),
            None => Ok(()),
        }
    }

    fn error_at(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        let line = self.contents.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        Error::at_line(&self.path.display().to_string(), &self.contents, line, message)
    }
}

/// The user's own config file, whether or not it exists: `~/.config/stanch/stanch.toml` by default.
pub fn user_path() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    // A relative home folder would put the trusted file inside the working folder.
    Some(folders.config_dir().join("stanch").join(FILE_NAME)).filter(|path| path.is_absolute())
}
