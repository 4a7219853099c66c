//! Moving messages: stdio or HTTP on the client's side, a child process or HTTP on the server's.

mod bridge;
mod child;
mod lines;
mod listen;
mod mirror;
mod remote;

pub use child::relay_to_child;
pub use remote::Remote;

/// The largest message in either direction.
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;

fn too_large() -> String {
    format!("a message is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)
}
