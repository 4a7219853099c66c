//! Finds the texts that the patterns choose, with the source and trust of each.

use std::{collections::HashSet, fmt::Write};

use stanch::{Source, Trust};

use super::FieldOptions;
use crate::{Part, Unreadable, Value};

/// The longest key that is taken for a name. Longer ones are scanned, and cut short in paths.
const NAME_BYTES: usize = 40;

/// One step of a dotted path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Key(String),
    AnyIndex,
}

impl Step {
    pub(super) fn parse(pattern: &str) -> Result<Vec<Self>, stanch::Error> {
        let step = |step| match step {
            "*" => Ok(Self::AnyIndex),
            _ if step.is_empty() || step.contains(['[', ']', '*']) => {
                let message = format!("`{pattern}` is not a dotted path like `messages.*.content`");
                Err(stanch::Error::Setting(message))
            }
            _ => Ok(Self::Key(step.to_owned())),
        };
        pattern.split('.').map(step).collect()
    }
}

/// The texts beneath one value that a pattern chose.
pub(super) struct Group<'a> {
    pub path: String,
    pub fields: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    pub path: String,
    pub part: Part<'a>,
    pub source: Source,
    pub trust: Option<Trust>,
    /// It is one of the pieces that a model reads as a single text.
    pub is_text_part: bool,
}

/// What a value inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Scope {
    implied_source: Option<Source>,
    source: Option<Source>,
    trust: Option<Trust>,
    is_text_part: bool,
    /// The pattern's `*` has been passed.
    is_listed: bool,
}

struct Finder<'a, 'o> {
    options: &'o FieldOptions,
    pattern: &'o str,
    path: String,
    /// Where the texts found so far start, since patterns may overlap.
    seen: HashSet<usize>,
    fields: Vec<Field<'a>>,
    groups: Vec<Group<'a>>,
}

type Found = Result<(), Unreadable>;

pub(super) fn fields<'a>(
    options: &FieldOptions,
    patterns: &[Vec<Step>],
    root: Value<'a>,
) -> Result<Vec<Group<'a>>, Unreadable> {
    let (path, seen, fields, groups) = Default::default();
    let mut finder = Finder { options, pattern: "", path, seen, fields, groups };
    for (pattern, steps) in options.scan_fields.iter().zip(patterns) {
        finder.pattern = pattern;
        finder.follow(root, steps, Scope::default())?;
    }
    match finder.groups {
        groups if !groups.is_empty() => Ok(groups),
        _ if root.is_object() => Err(Unreadable::NoScannableFields),
        _ => Err(Unreadable::NonObjectJson),
    }
}

impl<'a> Finder<'a, '_> {
    fn follow(&mut self, value: Value<'a>, steps: &[Step], scope: Scope) -> Found {
        let scope = self.enter(value, scope);
        match steps {
            [Step::Key(name), rest @ ..] if value.is_object() => (value.get_all(name))
                .try_for_each(|child| self.at_key(name, |this| this.follow(child, rest, scope))),
            // A list where an object was expected is a batch.
            [Step::Key(_), ..] if value.is_array() => {
                self.each_element(value, |this, child| this.follow(child, steps, scope))
            }
            [Step::AnyIndex, rest @ ..] if value.is_array() => {
                let scope = Scope { is_listed: true, ..scope };
                self.each_element(value, |this, child| this.follow(child, rest, scope))
            }
            [Step::Key(_), ..] if !scope.is_listed => Ok(()),
            // The pattern's end, or a list of messages in some other shape that may yet be read.
            _ => {
                self.collect(value, Scope { is_text_part: true, ..scope })?;
                if !self.fields.is_empty() {
                    let fields = std::mem::take(&mut self.fields);
                    self.groups.push(Group { path: self.path.clone(), fields });
                }
                Ok(())
            }
        }
    }

    fn collect(&mut self, value: Value<'a>, scope: Scope) -> Found {
        let scope = self.enter(value, scope);
        self.add(value, Part::string(value), scope)?;
        self.each_element(value, |this, child| this.collect(child, scope))?;
        let media_types: Vec<_> =
            value.get_all("media_type").chain(value.get_all("mime_type")).collect();
        let media_type = media_types.first().map(|name| name.to_text()).unwrap_or_default();
        let holds_file =
            media_types.len() == 1 && value.get_all("type").all(|kind| kind.to_text() != "text");
        let holds_audio = self.path.ends_with(".input_audio");
        value.members().try_for_each(|(key, child)| {
            let name = key.to_text();
            let is_text_part = scope.is_text_part && name == "text";
            let scope = Scope { is_text_part, ..scope };
            self.at_key(&name, |this| {
                if name.len() > NAME_BYTES || name.contains(' ') {
                    this.add(key, Part::string(key), scope)?;
                }
                let raw = child.raw();
                let is_word = raw.starts_with('"') && !raw.contains(' ');
                match &*name {
                    "type" | "role" if is_word && raw.len() <= 24 => Ok(()),
                    "data" if is_word && holds_audio && !holds_file => Ok(()),
                    "data" if is_word && holds_file => this.add_file(child, &media_type, scope),
                    "url" | "image_url" | "file_data" if is_word && raw.starts_with("\"data:") => {
                        this.add_file(child, "", scope)
                    }
                    _ => this.collect(child, scope),
                }
            })
        })
    }

    /// The scope inside `value`, which is at the current path.
    fn enter(&self, value: Value, mut scope: Scope) -> Scope {
        let options = self.options;
        scope.source = options.field_sources.get(&self.path).copied().or(scope.source);
        scope.trust = options.field_trust.get(&self.path).copied().or(scope.trust);
        let kind = value.text("type");
        let implied = match &*kind {
            "document" | "search_result" => Some(Source::RetrievedDocument),
            _ if kind.ends_with("tool_result") || kind.ends_with("call_output") => {
                Some(Source::ToolOutput)
            }
            // Text inside a result or a document cannot give itself a role.
            _ if scope.implied_source.is_some() => None,
            // Nor does a role count if the application might read another.
            _ if value.get_all("role").count() > 1 => Some(Source::ToolOutput),
            _ => options.source_of_role(&value.text("role")),
        };
        Scope { implied_source: implied.or(scope.implied_source), ..scope }
    }

    fn add_file(&mut self, value: Value<'a>, media_type: &str, scope: Scope) -> Found {
        let scope = Scope { implied_source: Some(Source::RetrievedDocument), ..scope };
        self.add(value, Part::file(value, media_type), self.enter(value, scope))
    }

    fn add(&mut self, value: Value, part: Option<Part<'a>>, scope: Scope) -> Found {
        let Some(part) = part.filter(|part| !part.text.trim().is_empty()) else { return Ok(()) };
        let options = self.options;
        if !self.seen.insert(value.span().start) {
            return Ok(());
        }
        if self.seen.len() > options.max_fields {
            return Err(Unreadable::TooManyFields(options.max_fields));
        }
        let source = options.field_sources.get(self.pattern).copied().or(scope.source);
        self.fields.push(Field {
            path: self.path.clone(),
            part,
            source: source.or(scope.implied_source).unwrap_or(options.source),
            trust: options.field_trust.get(self.pattern).copied().or(scope.trust),
            is_text_part: scope.is_text_part,
        });
        Ok(())
    }

    fn at_key(&mut self, name: &str, visit: impl FnOnce(&mut Self) -> Found) -> Found {
        let length = self.path.len();
        let dot = if length == 0 { "" } else { "." };
        self.path.extend([dot, &name[..name.floor_char_boundary(NAME_BYTES)]]);
        visit(self)?;
        self.path.truncate(length);
        Ok(())
    }

    fn each_element(
        &mut self,
        list: Value<'a>,
        mut visit: impl FnMut(&mut Self, Value<'a>) -> Found,
    ) -> Found {
        let length = self.path.len();
        for (index, element) in list.elements().enumerate() {
            write!(self.path, "[{index}]").expect("a String takes any text");
            visit(self, element)?;
            self.path.truncate(length);
        }
        Ok(())
    }
}
