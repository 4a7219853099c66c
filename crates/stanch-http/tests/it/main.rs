#![cfg(feature = "server")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod api;
mod harness;
mod layer;
mod operations;
mod proxy;
