//! What an output schema says of a result that comes as text alone.
//!
//! Python servers send a list as one block for each item, so its text cannot tell a list of one
//! from that item, or an empty list from nothing.

use std::borrow::Cow;

use fuelcell::Json;

use crate::json_parts::{container, fields, items, keys};

/// The help for a script that expected a list from a tool with no schema.
pub(super) const LIST_HELP: &str = "some servers send one block for each item, so that no item \
    arrives as null, one as itself, and texts as the lines of one string. Use `[value ?? []].flat()`, \
    or `value?.split('\\n') ?? []` for texts";

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Declared {
    /// What the schema declares, or `None` if there is no schema.
    kind: Option<Kind>,
    /// Whether the value is the one member of `{ result }`.
    is_wrapped: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    List(Item),
    One(Item),
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Text,
    List,
    Other,
}

impl Declared {
    pub fn of(schema: Option<&str>) -> Self {
        let Some(schema) = schema else { return Self::default() };
        let properties = fields(schema, ["properties"])[0].filter(|it| keys(it).count() == 1);
        let wrapped = properties.and_then(|it| fields(it, ["result"])[0]);
        let schema = without_null(wrapped.unwrap_or(schema));
        let kind = match Item::of(schema) {
            Item::List => Kind::List(Item::of(fields(schema, ["items"])[0].unwrap_or_default())),
            other => Kind::One(other),
        };
        Self { kind: Some(kind), is_wrapped: wrapped.is_some() }
    }

    pub fn has_schema(self) -> bool {
        self.kind.is_some()
    }

    /// The JSON of a list or of `{ result }`, if the schema declares one that the texts can be.
    pub fn read<'a, T: Iterator<Item = Cow<'a, str>>>(
        self,
        texts: impl Fn() -> T,
    ) -> Option<String> {
        let kind = self.kind?;
        let mut all = texts();
        let only = all.next().filter(|_| all.next().is_none());
        let whole = only.as_deref().and_then(container);
        let value = match (kind, whole.as_ref().map(Json::text)) {
            (_, Some(whole)) if self.is_wrapped && keys(whole).eq(["result"]) => return None,
            (Kind::List(Item::Text | Item::Other), Some(list)) if list.starts_with('[') => {
                list.into()
            }
            (Kind::List(item), _) => {
                let items = texts().map(|text| item.read(&text));
                let mut list = items.fold("[".to_owned(), |list, it| list + it.text() + ",");
                list.truncate(list.trim_end_matches(',').len());
                list + "]"
            }
            (Kind::One(item), _) if self.is_wrapped => item.read(&only?).text().into(),
            (Kind::One(_), _) => return None,
        };
        Some(if self.is_wrapped { format!(r#"{{"result":{value}}}"#) } else { value })
    }
}

/// A schema less its `null` branch, since Python declares an optional value as a union with `null`.
fn without_null(schema: &str) -> &str {
    let branches = items(fields(schema, ["anyOf"])[0].unwrap_or_default());
    let mut others = branches.filter(|it| fields(it, ["type"]) != [Some(r#""null""#)]);
    others.next().filter(|_| others.next().is_none()).unwrap_or(schema)
}

impl Item {
    fn of(schema: &str) -> Self {
        let kind = fields(without_null(schema), ["type"])[0].unwrap_or_default();
        let mut kinds = items(kind).filter(|&it| it != r#""null""#);
        match kinds.next().filter(|_| kinds.next().is_none()).unwrap_or(kind) {
            r#""string""# => Self::Text,
            r#""array""# => Self::List,
            _ => Self::Other,
        }
    }

    fn read(self, text: &str) -> Json {
        let parsed = (self != Self::Text).then(|| text.parse().ok()).flatten();
        parsed.unwrap_or_else(|| Json::new(text).expect("it is text"))
    }
}
