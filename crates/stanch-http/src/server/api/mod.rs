//! The endpoints that answer a JSON question. Each runs on a worker.

mod guard;
mod lakera;
mod litellm;
mod scan;

pub(super) use guard::guard;
pub(super) use lakera::lakera;
pub(super) use litellm::litellm;
pub(super) use scan::{scan, validate_challenge};
