//! An MCP proxy: screens all that a server says, and guards the calls that are made to it.
//!
//! A [`Proxy`] holds what is known about one server. A [`Session`] routes one client's JSON-RPC
//! messages through it and does no I/O, so both protocol generations and every transport share it.
//! A message with nothing wrong is passed on as the bytes that it came in.

mod relay;
mod transport;

pub use relay::{Proxy, Routed, Session};
pub use transport::{MAX_MESSAGE_BYTES, Remote, relay_to_child};
