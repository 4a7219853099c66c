//! Exit codes.

use stanch::Decision;

pub const HELP: &str = "Exit codes: 0 allowed, 1 restricted, 2 refused, 3 could not scan";

/// How a command ended, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// The text may be used as it is.
    #[default]
    Clean = 0,
    /// The text may be used quoted, redacted or without tools.
    Restricted = 1,
    /// The text must not be used, or a gate failed.
    Refused = 2,
    /// Something was not scanned.
    Failed = 3,
}

impl Exit {
    pub fn code(self) -> u8 {
        self as u8
    }
}

impl From<Decision> for Exit {
    fn from(decision: Decision) -> Self {
        match decision {
            _ if !decision.actions().allow_model_input => Self::Refused,
            Decision::Allow | Decision::AllowWithWarning => Self::Clean,
            _ => Self::Restricted,
        }
    }
}
