//! JSON-RPC between one client and the server: which reply answers what, and where each message goes.

use std::{
    borrow::Cow,
    collections::HashMap,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value as Tree;
use stanch_wire::{Document, Edits, Value};

use super::{Proxy, error_reply, locked, refusal_reply};

const ENVELOPE: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

/// One client's exchange with the server.
pub struct Session {
    proxy: Arc<Proxy>,
    /// The client's unanswered requests, by the JSON of their ids.
    pending: Mutex<HashMap<String, Request>>,
}

struct Request {
    method: String,
    params: Tree,
}

/// Where a message leads.
#[derive(Debug, Default)]
pub struct Routed<'a> {
    /// For the other side. It is borrowed exactly when it is unchanged.
    pub forward: Option<Cow<'a, str>>,
    /// For the sender.
    pub reply: Option<String>,
    /// The ids of the requests that now wait for the server.
    pub opened: Vec<String>,
}

enum Step {
    Pass,
    Open(String),
    Replace(String),
    Answer(String),
    Drop,
}

impl Session {
    pub fn new(proxy: Arc<Proxy>) -> Self {
        Self { proxy, pending: Mutex::default() }
    }

    pub fn from_client<'a>(&self, text: &'a str) -> Routed<'a> {
        let routed = route(text, |message| {
            shielded(|| self.client_message(message)).unwrap_or_else(|error| {
                let id = id_of(message).filter(|_| message.get_all("method").next().is_some());
                Step::Answer(error_reply(id.as_deref().unwrap_or("null"), &format!("{error:#}")))
            })
        });
        routed.unwrap_or_else(|error| Routed {
            reply: Some(error_reply("null", &error.to_string())),
            ..Routed::default()
        })
    }

    /// An error means that `text` is not JSON, so it may have been the answer to any request.
    pub fn from_server<'a>(&self, text: &'a str) -> Result<Routed<'a>> {
        route(text, |message| {
            let id = id_of(message);
            let is_reply = message.members().all(|(key, _)| key.to_text() != "method");
            let request =
                id.as_ref().filter(|_| is_reply).map(|id| locked(&self.pending).remove(id));
            if matches!(request, Some(None)) {
                return Step::Drop;
            }
            let step = shielded(|| self.server_message(message, request.flatten()));
            step.unwrap_or_else(|error| {
                match id.map(|id| error_reply(&id, &format!("the message was withheld: {error:#}")))
                {
                    Some(error) if is_reply => Step::Replace(error),
                    Some(error) => Step::Answer(error),
                    None => Step::Drop,
                }
            })
        })
    }

    /// Errors for those of `ids` that still wait, or for all that do.
    pub fn fail(&self, ids: Option<&[String]>, reason: &str) -> Vec<String> {
        let mut pending = locked(&self.pending);
        let failed = pending.extract_if(|id, _| ids.is_none_or(|ids| ids.contains(id)));
        failed.map(|(id, _)| error_reply(&id, reason)).collect()
    }

    pub(crate) fn waits_for(&self, ids: &[String]) -> bool {
        ids.iter().any(|id| locked(&self.pending).contains_key(id))
    }

    pub(crate) fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    fn client_message(&self, message: Value) -> Result<Step> {
        let mut tree = envelope(message)?;
        let params = tree["params"].take();
        let Some(method) = tree["method"].as_str() else { return Ok(Step::Pass) };
        if method == "notifications/cancelled" {
            locked(&self.pending).remove(&params["requestId"].to_string());
        }
        let id = id_of(message);
        if method == "tools/call" {
            let id = id.as_deref().context("a tool call needs an id")?;
            if let Some(objection) = self.proxy.objection(&params)? {
                return Ok(Step::Answer(refusal_reply(id, &objection)));
            }
        }
        let Some(id) = id else { return Ok(Step::Pass) };
        locked(&self.pending).insert(id.clone(), Request { method: method.to_owned(), params });
        Ok(Step::Open(id))
    }

    fn server_message(&self, message: Value, request: Option<Request>) -> Result<Step> {
        let mut tree = envelope(message)?;
        let mut bodies =
            ["params", "result", "error"].into_iter().filter(|key| !tree[key].is_null());
        let (key, extra) = (bodies.next(), bodies.next());
        ensure!(extra.is_none(), "it has more than one of params, result and error");
        let Some(key) = key else { return Ok(Step::Pass) };
        let own_method = tree["method"].as_str().map(str::to_owned);
        let is_reply = key != "params";
        ensure!(is_reply == own_method.is_none(), "it is neither a request nor a reply");
        ensure!(key != "result" || request.is_some(), "it answers no request");
        let Request { method, params } = request.unwrap_or(Request {
            method: own_method.unwrap_or_else(|| "error".into()),
            params: Tree::Null,
        });

        let mut body = tree[key].take();
        let place = message.get_all(key).next().context("its body is missing")?;
        let mut edits = Edits::new(message);
        let mut shown = None;
        if method == "tools/list"
            && let Some(Tree::Array(tools)) = body.get_mut("tools")
        {
            let admitted =
                tools.iter().map(|tool| self.proxy.admits(tool)).collect::<Result<Vec<_>>>()?;
            let list = place
                .members()
                .find(|(name, _)| name.to_text() == "tools")
                .context("it has no tools")?
                .1;
            let hidden: Vec<_> = list
                .elements()
                .zip(&admitted)
                .filter(|(_, admitted)| !**admitted)
                .map(|(tool, _)| tool)
                .collect();
            edits.remove(list, |tool| hidden.contains(&tool));
            shown = Some(
                tools
                    .drain(..)
                    .zip(admitted)
                    .filter_map(|(tool, admitted)| admitted.then_some(tool))
                    .collect(),
            );
        }
        if let Some(mut rewritten) = self.proxy.screen(&method, &params, body)? {
            // What is left of a poisoned request is not what the server meant to ask.
            ensure!(
                is_reply || !rewritten.had_removal || tree["id"].is_null(),
                "it has a suspected prompt injection"
            );
            if let Some(tools) = shown {
                rewritten.body["tools"] = Tree::Array(tools);
            }
            edits.replace(place, rewritten.body);
        }
        Ok(edits.apply().map_or(Step::Pass, Step::Replace))
    }
}

/// Takes each message of `text`, which may be a batch, through `step`.
fn route<'a>(text: &'a str, step: impl Fn(Value) -> Step) -> Result<Routed<'a>> {
    let document = Document::parse(text)?;
    let (mut forwards, mut replies, mut opened) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_unchanged = true;
    for message in document.root().one_or_many() {
        // Edits span a whole document, so each message of a batch becomes one.
        let step = match document.root().is_array() {
            true => step(Document::parse(message.raw())?.root()),
            false => step(message),
        };
        is_unchanged &= matches!(step, Step::Pass | Step::Open(_));
        match step {
            Step::Pass => forwards.push(Cow::Borrowed(message.raw())),
            Step::Open(id) => {
                opened.push(id);
                forwards.push(Cow::Borrowed(message.raw()));
            }
            Step::Replace(json) => forwards.push(json.into()),
            Step::Answer(json) => replies.push(Cow::Owned(json)),
            Step::Drop => {}
        }
    }
    let joined = |messages: Vec<Cow<str>>| {
        let list = (!messages.is_empty()).then(|| messages.join(","))?;
        Some(if document.root().is_array() { format!("[{list}]") } else { list })
    };
    let forward =
        if is_unchanged { Some(Cow::Borrowed(text)) } else { joined(forwards).map(Cow::Owned) };
    Ok(Routed { forward, reply: joined(replies), opened })
}

/// The message as a tree. Some parsers ignore letter case, so `Result` could slip past as unknown.
fn envelope(message: Value) -> Result<Tree> {
    let tree = message.to_tree()?;
    let fields = tree.as_object().context("a message must be a JSON object")?;
    ensure!(
        fields.keys().all(|key| ENVELOPE.contains(&key.as_str())),
        "it has a key that JSON-RPC does not define"
    );
    Ok(tree)
}

/// The message's id, in one spelling.
fn id_of(message: Value) -> Option<String> {
    let id = message.members().find(|(key, _)| key.to_text() == "id")?.1;
    match id.as_str() {
        Some(text) => Some(Tree::from(text).to_string()),
        None => (id.raw().parse::<f64>().is_ok()).then(|| id.raw().to_owned()),
    }
}

fn shielded(work: impl FnOnce() -> Result<Step>) -> Result<Step> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("the check crashed")))
}
