//! Any bytes make a schema and arguments, on which the check agrees with `jsonschema`'s own walk.
//! What it refuses when it is lenient, or knows only part of the arguments, is wrong for both.

#[allow(dead_code, unused_imports, reason = "the rule on scripts uses the rest")]
#[path = "../../../host/runtime/src/tools/check/mod.rs"]
pub mod check;

use std::sync::Arc;

use check::{Checker, Meter, UNKNOWN, Verdict};
use serde_json::{Map, Value, json};

const KEYS: [&str; 6] = ["a", "b", "c", "é\n\"\\", "max_count", "maxCount"];
const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "null", "boolean"];
const DRAFTS: [&str; 4] = [
    "https://json-schema.org/draft/2020-12/schema",
    "https://json-schema.org/draft/2019-09/schema",
    "http://json-schema.org/draft-07/schema#",
    "http://json-schema.org/draft-04/schema#",
];
const REFERENCES: [&str; 4] = ["#/definitions/a", "#/definitions/b", "#/definitions/c", "#"];
#[rustfmt::skip]
const PATTERN_PARTS: [&str; 20] = [
    "a", "b", "^", "$", ".", "*", "+", "?", "|", "(", ")", "(?=", "(?!", "(?<=", "\\1", "\\w", "\\d",
    "[ab]", "{2}", "{99}",
];

/// A schema, and the arguments to hold against it.
pub struct Case {
    pub schema: Value,
    pub args: Value,
    /// The text of the arguments with some parts unknown.
    partial: String,
}

impl Case {
    pub fn new(bytes: &[u8]) -> Self {
        let mut source = Source(bytes.iter());
        let (draft, args) = (source.pick(&DRAFTS), source.value(4));
        let partial = source.partly(&args);
        let mut schema = source.schema(4);
        schema["$schema"] = draft.into();
        schema["definitions"] =
            json!({ "a": source.schema(3), "b": source.schema(3), "c": source.schema(2) });
        Self { schema, args, partial }
    }

    /// Whether `text` passes, if that can be told. A misspelt key is no matter of validity.
    pub fn passes(&self, text: &str, is_lenient: bool) -> Option<bool> {
        let (checker, wanted) = (Checker::new(is_lenient), Arc::new(()));
        let thorough = || Meter::thorough(text.len(), Arc::downgrade(&wanted));
        let quick = checker.check(&self.schema, text, &mut Meter::quick());
        match quick.or_else(|_| checker.check(&self.schema, text, &mut thorough())).ok()? {
            Verdict::Right => Some(true),
            Verdict::Wrong(problems) if !problems[0].message.contains("did you mean") => {
                Some(false)
            }
            _ => None,
        }
    }

    /// Gives the verdict, if both walks had one.
    pub fn compare(&self) -> Option<bool> {
        let Self { schema, args, partial } = self;
        let text = args.to_string();
        let strict = self.passes(&text, false)?;
        // No draft has both keywords, so none says whether the one evaluates keys for the other.
        let keywords = schema.to_string();
        if keywords.contains("\"dependencies\"") && keywords.contains("unevaluatedProperties") {
            return None;
        }
        let validator = jsonschema::validator_for(schema).ok()?;
        let is_valid = validator.is_valid(args);
        let may_be_nothing = strict && text == "{}" && validator.is_valid(&Value::Null);
        assert_eq!(strict, is_valid || may_be_nothing, "{schema}\n{text}");
        assert_ne!(self.passes(&text, true), Some(!is_valid), "lenient: {schema}\n{text}");
        assert_ne!(self.passes(partial, false), Some(!strict), "{schema}\n{text}\n{partial}");
        Some(strict)
    }
}

struct Source<'b>(std::slice::Iter<'b, u8>);

impl Source<'_> {
    fn below(&mut self, end: usize) -> usize {
        self.0.next().map_or(0, |byte| usize::from(*byte) % end)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn some<T, C: FromIterator<T>>(
        &mut self,
        least: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> C {
        (0..least + self.below(4)).map(|_| make(self)).collect()
    }

    fn keyed(&mut self, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        self.some(0, |it| (it.pick(&KEYS), make(it)))
    }

    fn keys(&mut self) -> Value {
        let keys: std::collections::BTreeSet<_> = self.some(1, |it| it.pick(&KEYS));
        json!(keys)
    }

    fn value(&mut self, depth: usize) -> Value {
        match self.below(if depth == 0 { 6 } else { 11 }) {
            0 => Value::Null,
            1 => (self.below(2) == 0).into(),
            2 => self.below(5).into(),
            3 => (self.below(9) as f64 / 2.0 - 1.0).into(),
            4 | 5 => self.some::<_, String>(0, |it| it.pick(&KEYS[..4])).into(),
            6 | 7 => self.some(0, |it| it.value(depth - 1)),
            _ => self.keyed(|it| it.value(depth - 1)),
        }
    }

    fn partly(&mut self, value: &Value) -> String {
        match value {
            _ if self.below(6) == 1 => UNKNOWN.into(),
            Value::Array(items) => {
                format!(
                    "[{}]",
                    items.iter().map(|it| self.partly(it)).collect::<Vec<_>>().join(",")
                )
            }
            Value::Object(members) => {
                let member = |(key, value): (&String, _)| match self.below(8) {
                    1 => format!("{UNKNOWN}:{UNKNOWN}"),
                    _ => format!("{}:{}", json!(key), self.partly(value)),
                };
                format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(","))
            }
            scalar => scalar.to_string(),
        }
    }

    fn pattern(&mut self) -> String {
        let parts: Vec<Vec<_>> = self.some(1, |it| it.some(0, |it| it.pick(&PATTERN_PARTS)));
        parts.concat().into_iter().fold(String::new(), |pattern, part| {
            // JavaScript refuses a count of an anchor or of another count, and engines that take
            // one disagree on its meaning.
            let is_stacked =
                part.starts_with('{') && pattern.ends_with(['^', '$', '*', '+', '?', '}']);
            if is_stacked { pattern } else { pattern + part }
        })
    }

    fn schema(&mut self, depth: usize) -> Value {
        let keywords: Map<_, _> = self.some(0, |it| {
            let (keyword, value) = it.keyword(depth);
            (keyword.to_owned(), value)
        });
        keywords.into()
    }

    fn keyword(&mut self, depth: usize) -> (&'static str, Value) {
        let inner = |it: &mut Self| {
            if it.below(8) == 1 { (it.below(2) == 0).into() } else { it.schema(depth - 1) }
        };
        match self.below(if depth == 0 { 10 } else { 20 }) {
            0 => ("type", self.pick(&TYPES).into()),
            1 => ("type", json!([self.pick(&TYPES[..3]), self.pick(&TYPES[3..])])),
            2 => (self.pick(&["const", "default"]), self.value(1)),
            3 => ("enum", self.some(1, |it| it.value(1))),
            4 => ("required", self.keys()),
            5 => ("$ref", self.pick(&REFERENCES).into()),
            6 => ("pattern", self.pattern().into()),
            7 => ("uniqueItems", true.into()),
            8 => (
                self.pick(&["minimum", "maximum", "multipleOf", "minLength", "maxLength"]),
                (1 + self.below(3)).into(),
            ),
            9 => {
                let counts = [
                    "minItems",
                    "maxItems",
                    "minProperties",
                    "maxProperties",
                    "minContains",
                    "maxContains",
                ];
                (self.pick(&counts), self.below(4).into())
            }
            10 | 11 => ("properties", self.keyed(inner)),
            12 => ("patternProperties", json!({ self.pattern(): inner(self) })),
            13 | 14 => (
                self.pick(&["anyOf", "oneOf", "allOf", "prefixItems", "items"]),
                self.some(1, inner),
            ),
            15 => (self.pick(&["if", "then", "else", "not"]), inner(self)),
            16 => (
                self.pick(&["items", "additionalItems", "unevaluatedItems", "contains"]),
                inner(self),
            ),
            17 => (
                self.pick(&["additionalProperties", "unevaluatedProperties", "propertyNames"]),
                inner(self),
            ),
            18 => (self.pick(&["dependencies", "dependentSchemas"]), self.keyed(inner)),
            _ => (self.pick(&["dependencies", "dependentRequired"]), self.keyed(Self::keys)),
        }
    }
}
