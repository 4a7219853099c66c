//! From a [`Value`] to `serde_json`'s own tree, for code that walks or rebuilds a whole message.

use serde_json::{Map, Value as Tree};

use crate::{Unreadable, Value};

impl Value<'_> {
    /// A lone surrogate becomes U+FFFD. A repeated key is an error, since one copy would go unread.
    pub fn to_tree(self) -> Result<Tree, Unreadable> {
        if self.is_array() {
            return self.elements().map(Self::to_tree).collect();
        }
        if !self.is_object() {
            let literal = || {
                serde_json::from_str(self.raw())
                    .map_err(|error| Unreadable::MalformedJson(error.to_string()))
            };
            return self.as_str().map_or_else(literal, |text| Ok(text.into()));
        }
        let mut fields = Map::new();
        for (key, value) in self.members() {
            if fields.insert(key.to_text().into_owned(), value.to_tree()?).is_some() {
                return Err(Unreadable::MalformedJson("a key occurs twice in one object".into()));
            }
        }
        Ok(fields.into())
    }
}
