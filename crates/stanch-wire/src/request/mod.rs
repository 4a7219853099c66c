//! A request as a list of texts and calls, each with the source that its block type implies.

mod content;
mod messages;
mod part;
mod tools;

use std::{borrow::Cow, collections::HashMap, collections::VecDeque};

pub use part::{Part, joinings};
pub use tools::Tool;

use crate::{Api, ToolCall, Unreadable, Value};

/// Everything in a request that a model will read.
#[derive(Debug)]
pub struct Conversation<'a> {
    pub api: Api,
    /// In the order in which the model reads them.
    pub items: Vec<Item<'a>>,
    pub tools: Vec<Tool<'a>>,
    /// The provider holds earlier turns that the request only refers to.
    pub partial: bool,
    /// How many images, recordings, binary files and file references the request holds.
    pub unread_attachments: usize,
    request: Value<'a>,
    /// The positions in `items` of the calls that have no result yet, by id or else by name.
    calls_by_id: HashMap<String, VecDeque<usize>>,
    /// The index of the message that is being read.
    message: usize,
}

/// One message's text, one document, one tool result or one tool call.
#[derive(Debug)]
pub struct Item<'a> {
    /// The index of the message that holds it. A system prompt outside the list has 0.
    pub message: usize,
    pub kind: Kind,
    /// The pieces of its text. A call has none.
    pub parts: Vec<Part<'a>>,
}

/// Who wrote an [`Item`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    System,
    User,
    /// A file, search result or unknown block in a message.
    Document,
    Assistant,
    Call(ToolCall),
    ToolResult {
        /// The tool's name, or `tool` if the request does not tell.
        tool: String,
        /// The position in `items` of the call that this answers.
        call: Option<usize>,
    },
}

impl Item<'_> {
    /// The parts, each on its own line.
    pub fn text(&self) -> Cow<'_, str> {
        match &*self.parts {
            [part] => Cow::Borrowed(&part.text),
            parts => parts.iter().map(|part| &*part.text).collect::<Vec<_>>().join("\n").into(),
        }
    }
}

impl<'a> Conversation<'a> {
    /// Reads a request body.
    pub fn read(api: Api, request: Value<'a>) -> Result<Self, Unreadable> {
        if !request.is_object() {
            return Err(Unreadable::NonObjectJson);
        }
        let wrapped = request.get("generateContentRequest").filter(|_| api == Api::Gemini);
        if wrapped.is_some() && request.get("contents").is_some() {
            return Err(Unreadable::DuplicateKey("contents"));
        }
        let mut conversation = Self::empty(api, wrapped.unwrap_or(request));
        match api {
            Api::Chat => conversation.read_chat(),
            Api::Responses => conversation.read_responses(),
            Api::Anthropic => conversation.read_anthropic(),
            Api::Gemini => conversation.read_gemini(),
        }?;
        conversation.read_tools();
        request.unambiguous()?;
        Ok(conversation)
    }

    /// Reads a bare list of Chat Completions messages.
    pub fn from_messages(messages: Value<'a>) -> Result<Self, Unreadable> {
        let mut conversation = Self::empty(Api::Chat, messages);
        conversation.read_messages(Some(messages))?;
        messages.unambiguous()?;
        Ok(conversation)
    }

    /// Reads the `tools` of `request`, and Chat Completions messages that it keeps under another key.
    pub fn from_pieces(
        request: Value<'a>,
        messages: Option<Value<'a>>,
    ) -> Result<Self, Unreadable> {
        let mut conversation = Self::empty(Api::Chat, request);
        if messages.is_some() {
            conversation.read_messages(messages)?;
        }
        conversation.read_tools();
        request.unambiguous()?;
        Ok(conversation)
    }

    fn empty(api: Api, request: Value<'a>) -> Self {
        Self {
            api,
            items: Vec::new(),
            tools: Vec::new(),
            partial: false,
            unread_attachments: 0,
            request,
            calls_by_id: HashMap::new(),
            message: 0,
        }
    }

    /// The request that this was read from.
    pub fn request(&self) -> Value<'a> {
        self.request
    }

    fn push(&mut self, kind: Kind, parts: Vec<Part<'a>>) {
        // An empty result still tells that its call ran.
        if !parts.is_empty() || matches!(kind, Kind::Call(_) | Kind::ToolResult { .. }) {
            self.items.push(Item { message: self.message, kind, parts });
        }
    }

    fn push_call(&mut self, call: ToolCall) {
        let id = if call.id.is_empty() { &call.name } else { &call.id };
        let waiting = self.calls_by_id.entry(id.clone()).or_default();
        if waiting.back().is_some_and(|&at| self.items[at].message != self.message) {
            waiting.clear();
        }
        waiting.push_back(self.items.len());
        self.push(Kind::Call(call), Vec::new());
    }

    /// Adds the result of the call with this id or, where calls have no id, this name.
    fn push_result(&mut self, id: &str, name: &str, parts: Vec<Part<'a>>) {
        let call =
            [id, name].into_iter().find_map(|key| self.calls_by_id.get_mut(key)?.pop_front());
        let tool = match call.map(|at| &self.items[at].kind) {
            Some(Kind::Call(call)) => &call.name,
            _ if name.is_empty() => "tool",
            _ => name,
        };
        self.push(Kind::ToolResult { tool: tool.to_owned(), call }, parts);
    }
}
