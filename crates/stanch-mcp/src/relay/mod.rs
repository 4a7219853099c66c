//! What happens to each message.

mod catalog;
mod history;
mod opaque;
mod output_schema;
mod screen;
mod session;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::{Value, json};
use stanch_agents::Store;
use stanch_guard::{Call, Guard};

use catalog::Catalog;
use history::History;
pub use session::{Routed, Session};

/// The protection of one server.
pub struct Proxy {
    guard: Guard,
    /// The name under which its tools are pinned.
    server: String,
    catalog: Mutex<Catalog>,
    history: Mutex<History>,
}

impl Proxy {
    /// Proxies that give the same `conversation` see each other's results, so that what one server
    /// says cannot steer a call to another.
    pub fn new(guard: Guard, store: Store, server: &str, conversation: &str) -> Result<Self> {
        let history = Mutex::new(History::new(store, conversation)?);
        Ok(Self { guard, server: server.to_owned(), catalog: Mutex::default(), history })
    }

    /// Why a `tools/call` with these `params` may not go ahead, in words for the model.
    fn objection(&self, params: &Value) -> Result<Option<String>> {
        self.with_call(params, |call| {
            if let Some(id) = locked(&self.catalog).hidden_under(call.name) {
                return Ok(Some(format!(
                    "stanch has hidden this tool, because its definition is suspect or has changed. \
                     Tell the user, who can review it by running in a terminal: stanch approve {id}"
                )));
            }
            let ruling = locked(&self.history).check(&self.guard, call)?;
            Ok(ruling.hold().map(stanch_guard::Hold::notice_for_terminal_approval))
        })
    }

    fn with_call<T>(&self, params: &Value, work: impl FnOnce(Call) -> T) -> T {
        let name = params["name"].as_str().unwrap_or_default();
        let known = locked(&self.catalog).get(name);
        work(
            Call::new(name, &params["arguments"])
                .with_tool(known.as_ref().map(|known| &known.tool)),
        )
    }

    /// The input schema of a tool that the server has listed.
    pub(crate) fn input_schema(&self, name: &str) -> Option<Value> {
        locked(&self.catalog).get(name).map(|known| known.tool.schema.clone())
    }
}

/// The state behind our locks is whole after every step, so a panic elsewhere does not spoil it.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Outside the range that JSON-RPC and MCP reserve.
const ERROR_CODE: i64 = -31000;

/// `id` is JSON text.
pub(crate) fn error_reply(id: &str, message: &str) -> String {
    let error = json!({"code": ERROR_CODE, "message": format!("stanch: {message}")});
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}

/// A failed tool result, which the model can read. It is valid in both generations.
fn refusal_reply(id: &str, message: &str) -> String {
    let result = json!({"resultType": "complete", "isError": true, "content": [{"type": "text", "text": message}]});
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)
}
