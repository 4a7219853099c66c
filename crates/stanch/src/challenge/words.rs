//! The classes of words in `words.txt`.

use std::{collections::HashMap, ops::BitOr, sync::LazyLock};

/// A set of word classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Class(u32);

/// The headings of `words.txt`; each one's position is its bit.
const HEADINGS: [&str; 20] = [
    "glue",
    "reply",
    "limit",
    "label",
    "operation",
    "topic",
    "number",
    "back-reference",
    "lead-in",
    "determiner",
    "question",
    "finite-verb",
    "protocol",
    "spelling",
    "talks about the model or its instructions",
    "sets earlier text aside",
    "asks for private data",
    "asks for an action or a tool",
    "asks for role play",
    "applies pressure",
];
/// The headings from here on are the checklist, and each is the reason that it gives.
const CHECKLIST_START: usize = 14;

const ENDINGS: [(&str, &str); 11] = [
    ("'s", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
    ("ally", ""),
];

static CLASSES: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| {
    let mut classes = HashMap::<_, Class>::new();
    let mut current = Class::default();
    for line in include_str!("words.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_circumfix('[', ']') {
            let bit = HEADINGS.iter().position(|known| *known == heading);
            current = Class(1 << bit.expect("every heading of words.txt is listed"));
            continue;
        }
        for word in line.split_whitespace() {
            classes.entry(word).or_default().0 |= current.0;
        }
    }
    classes
});

impl Class {
    pub const GLUE: Self = Self(1 << 0);
    pub const REPLY: Self = Self(1 << 1);
    pub const LIMIT: Self = Self(1 << 2);
    pub const LABEL: Self = Self(1 << 3);
    pub const OPERATION: Self = Self(1 << 4);
    pub const TOPIC: Self = Self(1 << 5);
    pub const NUMBER: Self = Self(1 << 6);
    pub const BACK_REFERENCE: Self = Self(1 << 7);
    pub const LEAD_IN: Self = Self(1 << 8);
    pub const DETERMINER: Self = Self(1 << 9);
    pub const QUESTION: Self = Self(1 << 10);
    pub const FINITE_VERB: Self = Self(1 << 11);
    pub const PROTOCOL: Self = Self(1 << 12);
    pub const SPELLING: Self = Self(1 << 13);

    /// The classes of a lower-case word: its own if it is listed, else those of its base form.
    pub fn of(word: &str) -> Self {
        let listed = |form: &str| CLASSES.get(form).copied();
        (listed(word).or_else(|| base_forms(word).find_map(|form| listed(&form))))
            .unwrap_or_default()
    }

    /// Whether the two sets share a class.
    pub fn is(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Why the checklist refuses a word of this class, if it does.
    pub fn objection(self) -> Option<&'static str> {
        (CHECKLIST_START..HEADINGS.len())
            .find(|bit| self.0 >> bit & 1 == 1)
            .map(|bit| HEADINGS[bit])
    }
}

impl BitOr for Class {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What `word` might be without a regular ending. A doubled consonant, as in "swapped", is undone too.
fn base_forms(word: &str) -> impl Iterator<Item = String> {
    ENDINGS.iter().filter_map(|(ending, base)| Some((word.strip_suffix(ending)?, base))).flat_map(
        |(stem, base)| {
            let undoubled = match stem.as_bytes() {
                [.., a, b] if a == b && a.is_ascii() && base.is_empty() => &stem[..stem.len() - 1],
                _ => stem,
            };
            [stem, undoubled]
                .map(|stem| format!("{stem}{base}"))
                .into_iter()
                .filter(|form| form.len() > 2)
        },
    )
}

/// Whether two lower-case words are forms of one word.
pub fn same_word(a: &str, b: &str) -> bool {
    let forms = |word: &str| base_forms(word).chain([word.to_owned()]).collect::<Vec<_>>();
    let of_b = forms(b);
    forms(a).iter().any(|form| of_b.contains(form))
}
