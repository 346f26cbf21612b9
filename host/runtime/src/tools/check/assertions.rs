//! The keywords that judge a value with no subschema, which `jsonschema` checks.

use std::sync::OnceLock;

use jsonschema::{Draft, Validator};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::document::{Kind, Node, cut};
use super::meter::{CheckFailure, Meter};

#[rustfmt::skip]
const KEYWORDS: [&str; 12] = [
    "const", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "format", "contentEncoding", "contentMediaType",
];
const STEPS_TO_COMPILE: usize = 1000;
/// The longest string that is checked against the format `regex`, whose parser is recursive.
const MAX_REGEX_BYTES: usize = 2048;

pub struct Assertions {
    keywords: Value,
    draft: Draft,
    /// How many keys and values `const` and `enum` hold.
    choices: usize,
    /// The validator is compiled at its first use, as most fields of a large schema are never sent.
    validator: OnceLock<Option<Validator>>,
}

impl Assertions {
    pub fn of(schema: &Map<String, Value>, draft: Draft) -> Option<Self> {
        let keywords: Map<_, _> = (KEYWORDS.into_iter().filter(|it| draft.is_known_keyword(it)))
            .filter_map(|keyword| Some((keyword.to_owned(), schema.get(keyword)?.clone())))
            .collect();
        let choices = ["const", "enum"].iter().filter_map(|it| keywords.get(*it)).map(size).sum();
        let validator = OnceLock::new();
        (!keywords.is_empty()).then(|| Self {
            keywords: keywords.into(),
            draft,
            choices,
            validator,
        })
    }

    /// Whether the assertions allow one value only, as the tag of a union does.
    pub fn is_tag(&self) -> bool {
        self.choices > 0 && self.keywords["enum"].as_array().is_none_or(|it| it.len() == 1)
    }

    /// Whether the assertions allow only values that they list.
    pub fn is_list(&self) -> bool {
        self.choices > 0
    }

    /// Whether the assertions have an `enum` that lists no value of this kind.
    pub fn lists_no(&self, kind: Kind) -> bool {
        let is_of_kind = |value: &Value| match value {
            Value::Null => kind == Kind::Null,
            Value::Bool(_) => kind == Kind::Boolean,
            Value::Number(_) => kind == Kind::Number,
            Value::String(_) => kind == Kind::String,
            Value::Array(_) => kind == Kind::Array,
            Value::Object(_) => kind == Kind::Object,
        };
        self.keywords["enum"].as_array().is_some_and(|it| !it.iter().any(is_of_kind))
    }

    /// Whether the value meets the assertions, or `None` if that cannot be told.
    pub fn allow(
        &self,
        node: Node,
        is_lenient: bool,
        meter: &mut Meter,
    ) -> Result<Option<bool>, CheckFailure> {
        if node.is_scalar() {
            meter.read(node.text())?;
        } else if self.choices == 0 || node.has_unknown(meter)? {
            return Ok((self.choices == 0).then_some(true));
        } else if node.size() as usize > self.choices {
            // The value is larger than all the choices together, so it is refused without being
            // parsed.
            meter.spend(self.choices / 8)?;
            return Ok(Some(false));
        } else {
            meter.spend(node.size() as usize)?;
            node.parts().filter(|it| it.is_scalar()).try_for_each(|it| meter.read(it.text()))?;
        }
        if node.kind() == Kind::String && self.keywords["format"] == "regex" && !is_lenient {
            meter.need_thread()?;
            if node.text().len() > MAX_REGEX_BYTES {
                return Ok(None);
            }
        }
        meter.spend(1 + self.choices / 8)?;
        if self.validator.get().is_none() {
            meter.spend(STEPS_TO_COMPILE + 8 * self.choices)?;
        }
        let validator = self.validator.get_or_init(|| self.compile(is_lenient));
        Ok(validator.as_ref().zip(value(node)).map(|(validator, it)| validator.is_valid(&it)))
    }

    /// Why a value is not allowed.
    pub fn describe(&self, node: Node) -> String {
        let value = (node.size() as usize <= self.choices.max(1)).then(|| value(node)).flatten();
        let validator = self.validator.get().and_then(Option::as_ref);
        let error = validator.zip(value.as_ref()).and_then(|(it, value)| it.validate(value).err());
        let otherwise = || "value is none of those allowed".to_owned();
        error.map_or_else(otherwise, |error| cut(&error.masked().to_string(), 300))
    }

    fn compile(&self, is_lenient: bool) -> Option<Validator> {
        let mut options = jsonschema::options().with_draft(self.draft);
        if is_lenient {
            options = options.should_validate_formats(false);
        }
        // The crate's own test of this type builds a `Value`, which is many times the text.
        let is_json = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
        options.with_content_media_type("application/json", is_json).build(&self.keywords).ok()
    }
}

fn value(node: Node) -> Option<Value> {
    Value::deserialize(&mut serde_json::Deserializer::from_str(node.text())).ok()
}

fn size(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(size).sum::<usize>(),
        Value::Object(members) => 1 + members.values().map(|it| 1 + size(it)).sum::<usize>(),
        _ => 1,
    }
}
