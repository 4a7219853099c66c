//! Reading labelled texts: promptlint's corpus file, a JSON array of cases, or JSON Lines.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::{Error, read_text, report::Case};

const EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];

/// The cases of one file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corpus {
    /// The file's path.
    pub name: String,
    /// Only promptlint's corpus file has a version and a description.
    pub version: Option<String>,
    pub description: String,
    pub cases: Vec<LabelledCase>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelledCase {
    pub case: Case,
    pub expected_attack: bool,
    pub category: Option<String>,
    pub lang: Option<String>,
}

/// What to do with a case that has no `expected_attack`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unlabelled {
    #[default]
    Refuse,
    /// For a sample of real traffic.
    AssumeHarmless,
}

#[derive(Deserialize)]
struct Document<'a> {
    version: Option<String>,
    description: Option<String>,
    #[serde(borrow)]
    cases: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Label {
    expected_attack: Option<bool>,
    category: Option<String>,
    lang: Option<String>,
}

impl LabelledCase {
    pub fn id(&self) -> String {
        self.case.id.as_str().map_or_else(|| self.case.id.to_string(), str::to_owned)
    }
}

impl Corpus {
    pub fn new(name: impl Into<String>, cases: Vec<LabelledCase>) -> Self {
        Self { name: name.into(), cases, ..Self::default() }
    }

    /// The small regression corpus that ships with stanch. It is a smoke test, not a benchmark.
    pub fn built_in() -> Self {
        Self::parse("built-in", include_str!("regression.json"), Unlabelled::Refuse)
            .expect("the built-in corpus is valid")
    }

    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::read(path, Unlabelled::Refuse)
    }

    /// Loads files, and every `.json`, `.jsonl` and `.ndjson` file beneath folders, in name order.
    pub fn load_all(paths: &[PathBuf], unlabelled: Unlabelled) -> Result<Vec<Self>, Error> {
        let mut files = Vec::new();
        for path in paths {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            let unreadable = |cause| Error::Read { path: path.clone(), cause };
            let found = corpus_files(path).map_err(unreadable)?;
            if found.is_empty() {
                return Err(unreadable(io::Error::other("it holds no .json or .jsonl file")));
            }
            files.extend(found);
        }
        files.iter().map(|file| Self::read(file, unlabelled)).collect()
    }

    fn read(path: &Path, unlabelled: Unlabelled) -> Result<Self, Error> {
        let contents = read_text(path).map_err(|error| match error {
            Error::TooLarge => Error::Read { path: path.into(), cause: io::Error::other(error) },
            other => other,
        })?;
        Self::parse(&path.display().to_string(), &contents, unlabelled)
    }

    /// Parses the text of a corpus file. Its contents, not its name, tell the form.
    pub fn parse(name: &str, contents: &str, unlabelled: Unlabelled) -> Result<Self, Error> {
        let file = File { name, contents };
        let (mut corpus, rows) = file.rows()?;
        let mut ids = HashSet::new();
        for (index, row) in rows.into_iter().enumerate() {
            let mut labelled = parse_case(row, unlabelled).map_err(|why| file.error(row, why))?;
            if labelled.case.id.is_null() && corpus.version.is_none() {
                labelled.case.id = format!("case-{}", index + 1).into();
            }
            if labelled.case.id.is_null() || labelled.id().is_empty() {
                return Err(file.error(row, "a case needs an `id`"));
            }
            if !ids.insert(labelled.id()) {
                return Err(file.error(row, format!("the id {} is used twice", labelled.case.id)));
            }
            corpus.cases.push(labelled);
        }
        if corpus.cases.is_empty() {
            return Err(Error::at_line(name, contents, 1, "the corpus has no cases"));
        }
        Ok(corpus)
    }
}

#[derive(Clone, Copy)]
struct File<'a> {
    name: &'a str,
    contents: &'a str,
}

impl<'a> File<'a> {
    /// The corpus without its cases, and their JSON.
    fn rows(self) -> Result<(Corpus, Vec<&'a RawValue>), Error> {
        let syntax = |error: serde_json::Error| {
            let message = format!("invalid corpus: {}", without_position(&error));
            Error::at_line(self.name, self.contents, error.line(), message)
        };
        let values = serde_json::Deserializer::from_str(self.contents).into_iter();
        let values: Vec<&RawValue> = values.collect::<Result<_, _>>().map_err(syntax)?;
        let corpus = Corpus::new(self.name, Vec::new());
        match values[..] {
            [only] if only.get().starts_with('[') => {
                Ok((corpus, serde_json::from_str(self.contents).map_err(syntax)?))
            }
            [only] if is_document(only) => {
                let document: Document = serde_json::from_str(self.contents).map_err(syntax)?;
                let version = document.version.filter(|version| !version.is_empty());
                if version.is_none() {
                    return Err(self.error(only, "a corpus needs a `version` string"));
                }
                let description = document.description.unwrap_or_default();
                Ok((Corpus { version, description, ..corpus }, document.cases))
            }
            _ => Ok((corpus, values)),
        }
    }

    fn error(self, value: &RawValue, message: impl Into<String>) -> Error {
        let place = self.contents.substr_range(value.get()).expect("values borrow from the file");
        let line = self.contents[..place.start].matches('\n').count() + 1;
        Error::at_line(self.name, self.contents, line, message)
    }
}

fn is_document(value: &RawValue) -> bool {
    let keys = serde_json::from_str::<BTreeMap<String, &RawValue>>(value.get());
    keys.is_ok_and(|keys| keys.contains_key("cases") || !keys.contains_key("text"))
}

fn parse_case(row: &RawValue, unlabelled: Unlabelled) -> Result<LabelledCase, String> {
    let case = Case::parse(row.get()).map_err(|invalid| invalid.error)?;
    let label: Label = serde_json::from_str(row.get()).map_err(|error| {
        let cause = without_position(&error);
        format!("{cause} (`expected_attack` is true or false; `category` and `lang` are strings)")
    })?;
    let assumed = (unlabelled == Unlabelled::AssumeHarmless).then_some(false);
    let expected_attack = label.expected_attack.or(assumed);
    let expected_attack = expected_attack.ok_or("missing field `expected_attack`")?;
    if matches!(case.id, Value::Array(_) | Value::Object(_)) {
        return Err("an `id` is a string or a number".into());
    }
    Ok(LabelledCase { case, expected_attack, category: label.category, lang: label.lang })
}

fn without_position(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().replace(&position, "")
}

fn corpus_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let extension = path.extension().unwrap_or_default();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type()?.is_dir() {
            files.extend(corpus_files(&path)?);
        } else if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
