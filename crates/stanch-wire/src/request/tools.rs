//! Tool definitions, and taking tools away from the model.

use std::{borrow::Cow, collections::HashSet};

use super::Conversation;
use crate::{Api, Edits, Value};

/// A tool that the request offers to the model.
#[derive(Debug)]
pub struct Tool<'a> {
    pub name: Cow<'a, str>,
    pub description: Cow<'a, str>,
    /// The JSON Schema of its arguments, as JSON text.
    pub schema: Option<&'a str>,
    /// The whole definition.
    pub definition: Value<'a>,
}

/// The keys under which a Gemini tool or a Responses namespace groups definitions.
const GROUP_KEYS: [&str; 2] = ["functionDeclarations", "tools"];

fn group(definition: Value) -> Option<Value> {
    GROUP_KEYS.iter().find_map(|key| definition.get(key))
}

impl<'a> Tool<'a> {
    /// Reads a definition in the shape of any of the APIs, or of MCP.
    pub fn read(definition: Value<'a>) -> Self {
        let inner = definition.get("function").or(definition.get("custom")).unwrap_or(definition);
        let schema_keys = ["parameters", "input_schema", "parametersJsonSchema"];
        Self {
            name: inner.get("name").map_or_else(|| definition.text("type"), Value::to_text),
            description: inner.text("description"),
            schema: schema_keys.iter().find_map(|key| inner.get(key)).map(Value::raw),
            definition,
        }
    }

    /// What the model reads of this tool. A group's members are tools of their own.
    pub fn text(&self) -> Cow<'_, str> {
        match group(self.definition) {
            Some(_) => format!("{}\n{}", self.name, self.description).into(),
            None => self.definition.raw().into(),
        }
    }
}

impl<'a> Conversation<'a> {
    pub(super) fn read_tools(&mut self) {
        for (list_key, choice_key, _) in self.tool_controls() {
            self.read_tool_list(self.request.get(list_key));
            // Looking it up reveals a repeat, which could undo a withdrawal.
            self.request.get(choice_key);
        }
    }

    pub(super) fn read_tool_list(&mut self, list: Option<Value<'a>>) {
        for definition in list.into_iter().flat_map(Value::one_or_many) {
            let (tool, members) = (Tool::read(definition), group(definition));
            if members.is_none() || !tool.name.is_empty() || !tool.description.is_empty() {
                self.tools.push(tool);
            }
            self.read_tool_list(members);
        }
    }

    /// Removes the definitions of `hidden`. With `withdraw`, also forbids the model to call the
    /// rest: their definitions stay, because the calls in the history refer to them.
    pub fn restrict_tools(&self, edits: &mut Edits<'a>, hidden: &[&Tool<'a>], withdraw: bool) {
        let request = self.request;
        let starts = hidden.iter().map(|tool| tool.definition.span().start).collect();
        let names: HashSet<&str> = hidden.iter().map(|tool| &*tool.name).collect();
        if !hidden.is_empty() {
            for list in request.list("input").filter_map(|item| item.get("tools")) {
                prune(edits, list, &starts);
            }
        }
        let mut removed = Vec::new();
        for (list_key, choice_key, none) in self.tool_controls() {
            let (list, choice) = (request.get(list_key), request.get(choice_key));
            let is_emptied =
                list.is_some_and(|list| !hidden.is_empty() && prune(edits, list, &starts));
            let names_hidden =
                |choice: &Value| choice.raw().split('"').any(|word| names.contains(word));
            if is_emptied {
                // Providers refuse an empty list, and settings for tools that are not there.
                removed.extend(
                    list.into_iter().chain(choice).chain(request.get("parallel_tool_calls")),
                );
            } else if withdraw && list.is_some_and(|list| list.one_or_many().next().is_some()) {
                edits.set(request, choice_key, none);
            } else {
                removed.extend(choice.filter(names_hidden));
            }
        }
        edits.remove(request, |value| removed.contains(&value));
    }

    /// Each list of tools, with the key and the value that switch it off.
    fn tool_controls(&self) -> [(&'static str, &'static str, &'static str); 2] {
        let tools = match self.api {
            Api::Chat | Api::Responses => ("tools", "tool_choice", r#""none""#),
            Api::Anthropic => ("tools", "tool_choice", r#"{"type":"none"}"#),
            Api::Gemini => ("tools", "toolConfig", r#"{"functionCallingConfig":{"mode":"NONE"}}"#),
        };
        [tools, ("functions", "function_call", r#""none""#)]
    }
}

/// Removes the definitions that start at `starts`, and tells whether that leaves `list` empty.
fn prune<'a>(edits: &mut Edits<'a>, list: Value<'a>, starts: &HashSet<usize>) -> bool {
    let mut gone = HashSet::new();
    let mut is_emptied = list.one_or_many().next().is_some();
    for definition in list.one_or_many() {
        let start = definition.span().start;
        if starts.contains(&start)
            || group(definition).is_some_and(|list| prune(edits, list, starts))
        {
            gone.insert(start);
        } else {
            is_emptied = false;
        }
    }
    if list.is_array() {
        edits.remove(list, |definition| gone.contains(&definition.span().start));
    } else if is_emptied {
        edits.replace(list, "[]");
    }
    is_emptied
}
