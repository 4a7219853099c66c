//! From a shell line to its simple commands, in the order in which their output is ready.

use std::{collections::HashMap, rc::Rc};

use tree_sitter::{Node, Parser};

use super::Command;

/// A longer line counts as unreadable.
const MAX_LINE_BYTES: usize = 512 << 10;
/// Each level of `$(...)` repeats the text inside it, so depth is bounded too.
const MAX_SUBSTITUTIONS: usize = 8;
const MAX_VALUE_BYTES: usize = 256;
/// Each word can become an act that is judged against the whole ledger.
const MAX_WORDS: usize = 2_000;
/// How many commands before a here-document are taken to read it.
const MAX_READERS: usize = 4;

#[derive(Default)]
pub(super) struct Script {
    pub commands: Vec<Command>,
    /// The names of the variables that it expands.
    pub variables: Vec<String>,
    pub has_errors: bool,
}

pub(super) fn parse(line: &str) -> Option<Script> {
    if line.len() > MAX_LINE_BYTES {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let tree = parser.parse(line, None)?;
    let script = Script { has_errors: tree.root_node().has_error(), ..Script::default() };
    let mut reader = Reader { line, script, values: HashMap::new(), statement_start: 0 };

    // Children before parents, so that `$(...)` comes before the command that uses it.
    let mut cursor = tree.walk();
    let mut substitutions = 0;
    let is_substitution = |node: Node| usize::from(node.kind().ends_with("_substitution"));
    loop {
        if cursor.node().kind() == "redirected_statement" {
            reader.statement_start = reader.script.commands.len();
        }
        substitutions += is_substitution(cursor.node());
        if substitutions > MAX_SUBSTITUTIONS {
            return None;
        }
        if cursor.goto_first_child() {
            continue;
        }
        loop {
            substitutions -= is_substitution(cursor.node());
            reader.visit(cursor.node());
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                let words: usize =
                    reader.script.commands.iter().map(|command| command.words.len() + 1).sum();
                return (words <= MAX_WORDS).then_some(reader.script);
            }
        }
    }
}

struct Reader<'a> {
    line: &'a str,
    script: Script,
    /// The variables that the line itself sets.
    values: HashMap<&'a str, String>,
    /// The first command that a here-document could feed.
    statement_start: usize,
}

impl<'a> Reader<'a> {
    fn visit(&mut self, node: Node) {
        match node.kind() {
            "command" => {
                let before = self.line.get(..node.start_byte()).unwrap_or_default().trim_end();
                let is_piped =
                    (before.ends_with('|') && !before.ends_with("||")) || before.ends_with("|&");
                // Options in a variable split into words, so `$CMD` can hold a whole command.
                let name = self.field(node, "name").unwrap_or_default();
                let mut words: Vec<_> = name.split_whitespace().map(str::to_owned).collect();
                let mut cursor = node.walk();
                words.extend(
                    node.children_by_field_name("argument", &mut cursor)
                        .map(|word| self.word(word)),
                );
                let here_string =
                    node.children(&mut cursor).find(|child| child.kind() == "herestring_redirect");
                let input = here_string
                    .and_then(|redirect| redirect.named_child(0))
                    .map(|word| self.word(word).into());
                self.script.commands.push(Command { words, is_piped, input, ..Command::default() });
            }
            "file_redirect" => {
                let path = self.field(node, "destination");
                let is_input = self
                    .text(node)
                    .trim_start_matches(|c: char| c.is_ascii_digit())
                    .starts_with("< ")
                    || node.child(0).is_some_and(|operator| operator.kind() == "<");
                let (reads, writes) = if is_input { (path, None) } else { (None, path) };
                self.script.commands.push(Command { reads, writes, ..Command::default() });
            }
            "heredoc_body" => {
                let body: Rc<str> = self.text(node).into();
                for command in self
                    .script
                    .commands
                    .iter_mut()
                    .skip(self.statement_start)
                    .rev()
                    .take(MAX_READERS)
                {
                    command.input = Some(body.clone());
                }
            }
            "variable_assignment" => {
                let value =
                    self.field(node, "value").filter(|value| value.len() <= MAX_VALUE_BYTES);
                if let Some((name, value)) = node.child_by_field_name("name").zip(value) {
                    self.values.insert(self.text(name), value);
                }
            }
            "simple_expansion" | "expansion" => {
                let name = self.text(node).trim_start_matches(['$', '{']);
                self.script.variables.push(variable_name(name).to_owned());
            }
            _ => {}
        }
    }

    fn text(&self, node: Node) -> &'a str {
        self.line.get(node.byte_range()).unwrap_or_default()
    }

    fn field(&self, node: Node, name: &str) -> Option<String> {
        node.child_by_field_name(name).map(|child| self.word(child))
    }

    /// A word without its quotes, and with the line's own variables filled in.
    fn word(&self, node: Node) -> String {
        let raw = self.text(node);
        let raw = raw.strip_prefix('$').filter(|rest| rest.starts_with('\'')).unwrap_or(raw);
        let unquoted = shlex::split(raw).map_or_else(|| raw.to_owned(), |words| words.join(" "));
        let mut pieces = unquoted.split('$');
        let mut word = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let name = variable_name(piece.trim_start_matches('{'));
            match self.values.get(name) {
                Some(value) => {
                    let rest = &piece.trim_start_matches('{')[name.len()..];
                    word.extend([value, rest.trim_prefix('}')]);
                }
                None => word.extend(["$", piece]),
            }
        }
        word
    }
}

fn variable_name(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}
