//! What a conversation has said and read so far. It keeps hashes of words, never the text.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stanch::Error;

use crate::{Delivery, Screening, call::ID_DIGITS, index::Index, passages};

/// The first byte of a stored [`Entry`].
const FORMAT: u8 = 2;

/// The history of one conversation, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    entries: Vec<Entry>,
}

impl Ledger {
    /// Records a message that a person typed. A line `stanch approve ID` in it approves that call.
    pub fn user_said(&mut self, text: &str) {
        self.push(Entry::user(text));
    }

    /// Records the application's own system prompt. It can name destinations, but asks for nothing.
    pub fn operator_said(&mut self, text: &str) {
        self.push(Entry::operator(text));
    }

    /// Records a tool's result. This uses up any approval of its call.
    pub fn record(&mut self, screening: &Screening, delivery: Delivery) {
        self.push(screening.entry(delivery));
    }

    /// Lets the held call with this id run once. Only a person may cause this.
    pub fn approve(&mut self, id: &str) {
        self.push(Entry::approval(id));
    }

    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// Drops the first `count` entries, for a front end that never sees a conversation end.
    pub fn forget_oldest(&mut self, count: usize) {
        self.entries.drain(..count.min(self.entries.len()));
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn records(&self) -> impl DoubleEndedIterator<Item = &Record> {
        self.entries.iter().map(|entry| &entry.0)
    }

    /// Whether a person has approved the call with this id, and it has not run since.
    pub fn is_approved(&self, id: &str) -> bool {
        let latest = self.records().rev().find_map(|record| match record {
            Record::Approval(approved) if approved == id => Some(true),
            Record::User { approvals, .. } if approvals.iter().any(|one| one == id) => Some(true),
            Record::ApprovalUsed(used) if used == id => Some(false),
            Record::Result { reading, .. } if reading.call_id == id => Some(false),
            _ => None,
        });
        latest.unwrap_or(false)
    }
}

impl FromIterator<Entry> for Ledger {
    fn from_iter<T: IntoIterator<Item = Entry>>(entries: T) -> Self {
        Self { entries: entries.into_iter().collect() }
    }
}

/// One event of a conversation. It depends on no other, and cloning is cheap, so it can be cached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry(pub(crate) Record);

impl Entry {
    /// See [`Ledger::user_said`].
    pub fn user(text: &str) -> Self {
        let approvals = text.lines().filter_map(approved_id).collect();
        Self(Record::User { index: Arc::new(passages::of_request(text)), approvals })
    }

    /// See [`Ledger::operator_said`].
    pub fn operator(text: &str) -> Self {
        Self(Record::Operator(Arc::new(passages::of_request(text))))
    }

    /// Stands for a result that reached the model without being screened, or for history that the
    /// front end cannot see. It is treated as an attack.
    pub fn unscreened() -> Self {
        let reading = Reading { tool: "an unscreened source".into(), ..Reading::default() };
        Self(Record::Result { reading: Arc::new(reading), exposure: Exposure::Attacked })
    }

    /// See [`Ledger::approve`].
    pub fn approval(id: &str) -> Self {
        Self(Record::Approval(id.to_owned()))
    }

    /// Uses up an approval as its call starts, without waiting for the result.
    pub fn approval_used(id: &str) -> Self {
        Self(Record::ApprovalUsed(id.to_owned()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![FORMAT];
        postcard::to_extend(self, &mut bytes).expect("writing to memory cannot fail");
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match bytes.split_first() {
            Some((&FORMAT, body)) => postcard::from_bytes(body)
                .map_err(|error| Error::Setting(format!("the guard's state is damaged: {error}"))),
            _ => Err(Error::Setting(format!(
                "this release of stanch reads guard state of version {FORMAT} only"
            ))),
        }
    }
}

/// The id in a line that says nothing but `stanch approve ID`.
fn approved_id(line: &str) -> Option<String> {
    let line = line.trim().trim_matches(['`', '"', '\'', '.']).to_ascii_lowercase();
    let id = line.strip_prefix("stanch approve ")?.trim();
    (id.len() == ID_DIGITS).then(|| id.to_owned())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Record {
    User { index: Arc<Index>, approvals: Vec<String> },
    Operator(Arc<Index>),
    Result { reading: Arc<Reading>, exposure: Exposure },
    Approval(String),
    ApprovalUsed(String),
}

/// What one tool result said.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    pub tool: String,
    pub call_id: String,
    pub index: Index,
    /// The config vouches for the tool.
    pub trusted: bool,
    /// It came from the project's own files, not from the network.
    pub local: bool,
    /// It came from a file that holds secrets.
    pub private: bool,
}

/// The worst that a result showed to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Exposure {
    None,
    /// A passage that was flagged, but too weakly to be removed.
    Doubted,
    Attacked,
}
