//! stanch over HTTP: a tower layer for Rust services, and the server behind `stanch serve`.
//!
//! ```
//! use axum::{Router, routing::post};
//! use stanch::Firewall;
//! use stanch_http::StanchLayer;
//!
//! let app: Router = Router::new()
//!     .route("/chat", post(|body: String| async move { body }))
//!     .layer(StanchLayer::new(Firewall::default()));
//! ```

mod capacity;
mod intake;
mod layer;
mod refusal;
#[cfg(feature = "server")]
mod screen;
#[cfg(feature = "server")]
mod server;

pub use capacity::Limits;
pub use layer::{AppContext, Skipped, StanchLayer, StanchService};
#[cfg(feature = "server")]
pub use server::{Server, ServerOptions};
pub use stanch_wire::Unreadable;
pub use stanch_wire::body::MAX_BODY_BYTES;
pub use stanch_wire::fields::{FieldOptions, ScannedField, Screened, Unscannable};
