//! The message shapes of LLM APIs as texts and tool calls, with in-place rewriting. No I/O happens here.
//!
//! ```
//! use stanch_wire::{Api, Conversation, Document, Kind};
//!
//! let body = Document::parse(r#"{"messages": [{"role": "user", "content": "Hello"}]}"#)?;
//! let conversation = Conversation::read(Api::Chat, body.root())?;
//! assert_eq!(conversation.items[0].kind, Kind::User);
//! assert_eq!(conversation.items[0].text(), "Hello");
//! # Ok::<(), stanch_wire::Unreadable>(())
//! ```

pub mod body;
pub mod fields;

mod api;
mod call;
mod edits;
mod error;
mod json;
mod reply;
mod request;
mod tree;

pub use api::Api;
pub use call::ToolCall;
pub use edits::Edits;
pub use error::Unreadable;
pub use json::{Document, MAX_DEPTH, Value};
pub use reply::{ReplyGate, sse};
pub use request::{Conversation, Item, Kind, Part, Tool, joinings};
