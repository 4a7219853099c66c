//! What the fuzz targets share.

use std::sync::LazyLock;

use stanch::{Firewall, Settings};

/// The models would take nearly all of the time, and read only tokens.
pub static FIREWALL: LazyLock<Firewall> =
    LazyLock::new(|| Firewall::new(Settings { models: false, ..Settings::default() }).unwrap());

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<&serde_json::value::RawValue>(text).is_ok()
}
