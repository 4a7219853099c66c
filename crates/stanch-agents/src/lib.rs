//! Protects coding agents through their command hooks.
//!
//! An agent starts `stanch hook CLIENT` for each event. [`hook`] translates the event for the
//! guard and the guard's answer for the client. [`Store`] carries the ledger from one process to
//! the next. [`install`] wires the hooks in, and [`doctor`] proves that they work.

pub mod doctor;
pub mod hook;
pub mod install;
pub mod store;

mod client;

pub use client::{Client, Scope};
pub use store::Store;
