//! Opens JSON text one level at a time, so that what is left alone keeps its order and its digits.

use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// An array or an object.
pub(super) struct Container<'a> {
    pub is_object: bool,
    pub members: Vec<Member<'a>>,
    /// Counts also the members that were not kept.
    pub len: usize,
}

/// Both parts are JSON text. In an array the key is empty.
pub(super) struct Member<'a> {
    pub key: &'a str,
    pub value: &'a str,
}

impl<'a> Container<'a> {
    /// Keeps the first `limit` members. `None` for any other value.
    pub fn open(json: &'a str, limit: usize) -> Option<Self> {
        let empty = Self { is_object: json.starts_with('{'), members: Vec::new(), len: 0 };
        let read =
            || serde_json::Deserializer::from_str(json).deserialize_any(Reader(empty, limit));
        json.starts_with(['{', '[']).then(read)?.ok()
    }

    /// A container of the same kind, with these keys and values.
    pub fn close<'k>(&self, members: impl IntoIterator<Item = (&'k str, String)>) -> String {
        let (open, colon, close) = if self.is_object { ("{", ":", "}") } else { ("[", "", "]") };
        let members: Vec<String> =
            members.into_iter().map(|(key, value)| format!("{key}{colon}{value}")).collect();
        format!("{open}{}{close}", members.join(","))
    }
}

struct Reader<'a>(Container<'a>, usize);

impl<'a> Reader<'a> {
    fn add(&mut self, key: &'a str, value: &'a RawValue) {
        let Self(container, limit) = self;
        container
            .members
            .extend((container.len < *limit).then(|| Member { key, value: value.get() }));
        container.len += 1;
    }
}

impl<'a> Visitor<'a> for Reader<'a> {
    type Value = Container<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<Self::Value, A::Error> {
        while let Some(item) = items.next_element()? {
            self.add("", item);
        }
        Ok(self.0)
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut entries: A) -> Result<Self::Value, A::Error> {
        while let Some((key, value)) = entries.next_entry::<&RawValue, _>()? {
            self.add(key.get(), value);
        }
        Ok(self.0)
    }
}
