//! Screens chosen fields of any JSON body: the logic of the tower layer and the ASGI middleware.
//!
//! A middleware asks [`body::may_be_json`](crate::body::may_be_json) whether to buffer a body,
//! gets its text from [`body::decode`](crate::body::decode), and passes that to
//! [`FieldScanner::screen`]. It then refuses the request, or forwards [`Screened::safe_body`].

mod find;
mod options;
mod screened;

pub use options::{FieldOptions, Unscannable};
pub use screened::{ScannedField, Screened};
use stanch::{Context, Decision, Firewall};

use self::find::{Field, Step};
use crate::{Document, Edits, Part, Unreadable, joinings};

/// Why a body was not screened.
#[derive(Debug, thiserror::Error)]
pub enum ScreenError {
    /// Ask [`Unscannable::refuses`] what to do.
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    Scan(#[from] stanch::Error),
}

/// Checked [`FieldOptions`].
#[derive(Clone, Debug)]
pub struct FieldScanner {
    options: FieldOptions,
    /// The steps of each of `options.scan_fields`.
    patterns: Vec<Vec<Step>>,
}

impl FieldScanner {
    pub fn new(options: FieldOptions) -> Result<Self, stanch::Error> {
        if options.scan_fields.is_empty() {
            return Err(stanch::Error::Setting("scan_fields is empty".into()));
        }
        let patterns = options.scan_fields.iter().map(|pattern| Step::parse(pattern));
        Ok(Self { patterns: patterns.collect::<Result<_, _>>()?, options })
    }

    pub fn options(&self) -> &FieldOptions {
        &self.options
    }

    /// Scans every chosen field of `body`. The options set each field's source, and may override
    /// the trust in `context`.
    pub fn screen(
        &self,
        firewall: &Firewall,
        body: &str,
        context: &Context,
    ) -> Result<Screened, ScreenError> {
        let document = Document::parse(body)?;
        let found = find::fields(&self.options, &self.patterns, document.root())?;
        let scan = |field: &Field, path: &str, text: String| {
            let trust = field.trust.unwrap_or(context.trust);
            let verdict =
                firewall.scan(&text, &Context { source: field.source, trust, ..*context });
            verdict.map(|verdict| ScannedField { path: path.to_owned(), text, verdict })
        };
        let mut edits = Edits::new(document.root());
        let mut fields = Vec::new();
        for group in &found {
            let mut pieces = Vec::new();
            let mut worst = Decision::Allow;
            for field in &group.fields {
                let scanned = scan(field, &field.path, field.part.text.to_string())?;
                if field.is_text_part {
                    pieces.push(field);
                    worst = worst.max(scanned.verdict.l4_decision);
                }
                if let Some(safe) = &scanned.verdict.safe_text {
                    field.part.write(&mut edits, safe);
                }
                fields.push(scanned);
            }
            let texts: Vec<&str> = pieces.iter().map(|field| &*field.part.text).collect();
            for joined in joinings(&texts) {
                let scanned = scan(pieces[0], &group.path, joined)?;
                if scanned.verdict.l4_decision > worst {
                    worst = scanned.verdict.l4_decision;
                    if let Some(safe) = &scanned.verdict.safe_text {
                        for (field, text) in pieces.iter().zip(Part::spread(safe)) {
                            field.part.write(&mut edits, text);
                        }
                    }
                    fields.push(scanned);
                }
            }
        }
        Ok(Screened::new(fields, edits.apply()))
    }
}
