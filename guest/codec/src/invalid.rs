//! Says why a value cannot be written, and where in it the fault lies.

use std::collections::BTreeSet;

use rquickjs::atom::PredefinedAtom;
use rquickjs::{Object, Value};

use crate::raw::{Kind, Raw};

#[derive(Debug, PartialEq)]
pub enum WriteError {
    /// The value at `path`, such as `.rows[0]`, is `what`, which has no JSON form.
    Invalid {
        path: String,
        what: String,
    },
    TooLarge,
    TooDeep,
    /// A getter, a proxy or a `toJSON` threw, and the engine has the exception pending.
    Thrown,
}

impl From<rquickjs::Error> for Box<WriteError> {
    fn from(_: rquickjs::Error) -> Self {
        Box::new(WriteError::Thrown)
    }
}

/// Boxed, so that the results of the recursion fit in a register.
pub type Result<T> = std::result::Result<T, Box<WriteError>>;

/// Where a value lies in its parent.
#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Whole,
    Index(u32),
    Name(&'a Raw),
}

pub fn check_map_keys(entries: &[(Raw, Raw)]) -> Result<()> {
    let mut names = BTreeSet::new();
    for (key, _) in entries {
        if matches!(key.kind(), Kind::Object) || key.to_value().is_symbol() {
            return Err(invalid("a Map with an object or a symbol for a key"));
        }
        if let Some(name) = names.replace(key.to_text()?) {
            return Err(invalid(&format!("a Map with two keys that both read {name:?}")));
        }
    }
    Ok(())
}

pub fn tag(object: &Raw) -> rquickjs::Result<Option<String>> {
    let tag: Value = object.to_value().get::<Object>()?.get(PredefinedAtom::SymbolToStringTag)?;
    tag.is_string().then(|| Raw::from(&tag).to_text()).transpose()
}

pub fn describe(object: &Raw) -> Result<String> {
    let name = tag(object)?.unwrap_or_else(|| "built-in".into());
    let is_iterator = name.contains("Iterator") || name.contains("Generator");
    Ok(if is_iterator { "an iterator".into() } else { format!("a {name} object") })
}

#[cold]
pub fn invalid(what: &str) -> Box<WriteError> {
    Box::new(WriteError::Invalid { path: String::new(), what: what.into() })
}

/// Puts one more step in front of the path of an invalid value.
#[cold]
pub fn within(mut error: Box<WriteError>, slot: Slot<'_>) -> Box<WriteError> {
    if let WriteError::Invalid { path, .. } = &mut *error {
        let step = match slot {
            Slot::Whole => String::new(),
            Slot::Index(index) => format!("[{index}]"),
            Slot::Name(name) => {
                let name = name.to_text().unwrap_or_default();
                let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_')
                    && name.starts_with(|c: char| !c.is_ascii_digit());
                if is_word { format!(".{name}") } else { format!("[{name:?}]") }
            }
        };
        path.insert_str(0, &step);
    }
    error
}
