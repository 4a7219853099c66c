//! A tool call, as any front end can describe it.

use serde_json::Value;
use sha2::{Digest, Sha256};

/// How many hexadecimal digits a call's id has.
pub(crate) const ID_DIGITS: usize = 16;

/// One call of one tool.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub name: &'a str,
    /// Usually an object. A string is a free-form input, such as a shell command.
    pub arguments: &'a Value,
    /// The tool's definition, where the front end sees one.
    pub tool: Option<&'a Tool>,
    /// The absolute path of the folder that the agent works in, if known.
    pub workspace: Option<&'a str>,
}

impl<'a> Call<'a> {
    pub fn new(name: &'a str, arguments: &'a Value) -> Self {
        Self { name, arguments, tool: None, workspace: None }
    }

    /// Stands for text that no visible call fetched, such as an attached document.
    pub fn named(name: &'a str) -> Self {
        Self::new(name, &Value::Null)
    }

    pub fn with_tool(self, tool: impl Into<Option<&'a Tool>>) -> Self {
        Self { tool: tool.into(), ..self }
    }

    pub fn in_workspace(self, workspace: impl Into<Option<&'a str>>) -> Self {
        Self { workspace: workspace.into(), ..self }
    }

    /// Names this call by its tool and arguments, so that an approval fits no other call.
    pub fn id(&self) -> String {
        let mut arguments = self.arguments.clone();
        // Models reword a command's label each time that they try it again.
        if let Some(fields) = arguments.as_object_mut()
            && fields.contains_key("command")
        {
            fields.remove("description");
        }
        arguments.sort_all_objects();
        let digest = Sha256::new_with_prefix(self.name).chain_update(format!("\0{arguments}"));
        base16ct::lower::encode_string(&digest.finalize()[..ID_DIGITS / 2])
    }

    /// The tool's name, safe to show to a model or a terminal: a server chooses it.
    pub(crate) fn label(&self) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.:/".contains(c);
        if (1..=64).contains(&self.name.len()) && self.name.chars().all(is_plain) {
            self.name.to_owned()
        } else {
            "a tool".to_owned()
        }
    }
}

/// What a tool says about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tool {
    pub description: String,
    /// The JSON Schema of its arguments, or null.
    pub schema: Value,
    pub hints: Hints,
}

impl Tool {
    pub fn new(description: impl Into<String>, schema: Value) -> Self {
        Self { description: description.into(), schema, hints: Hints::default() }
    }
}

/// A server's own claims about a tool. They can only make the guard stricter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    pub read_only: Option<bool>,
    pub destructive: Option<bool>,
}
