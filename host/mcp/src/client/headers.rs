//! Arguments that are repeated in HTTP headers, from protocol 2026-07-28, where a schema marks them.
//! rmcp would do this, if it saw the schemas and the arguments.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::json_parts::{fields, string};

const MARK: &str = "x-mcp-header";
/// The most arguments that are repeated. Each costs a pass over a call's arguments.
const MAX_HEADERS: usize = 32;

/// Each header's name, and the keys that lead to its argument.
#[derive(Default, PartialEq)]
pub(super) struct Mirrored(Vec<(String, Vec<String>)>);

impl Mirrored {
    /// Reads the marks of a schema. Gives `None` if one is faulty, for which the protocol has a
    /// client leave the tool out.
    pub fn of(schema: &str) -> Option<Self> {
        let mut mirrored = Self::default();
        if schema.contains(MARK) {
            mirrored.find(&serde_json::from_str(schema).ok()?, Some(&[]))?;
        }
        Some(mirrored)
    }

    /// Collects the marks in `schema`. Its `path` is known only where nothing but `properties`
    /// leads to it.
    fn find(&mut self, schema: &Value, path: Option<&[&str]>) -> Option<()> {
        for item in schema.as_array().into_iter().flatten() {
            self.find(item, None)?;
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match keyword.as_str() {
                MARK => self.add(value.as_str()?, schema["type"].as_str()?, path?)?,
                "properties" => {
                    for (key, schema) in value.as_object().into_iter().flatten() {
                        self.find(schema, path.map(|path| [path, &[key]].concat()).as_deref())?;
                    }
                }
                "const" | "default" | "enum" | "examples" => {}
                _ => self.find(value, None)?,
            }
        }
        Some(())
    }

    fn add(&mut self, name: &str, kind: &str, path: &[&str]) -> Option<()> {
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let is_sound = !name.is_empty()
            && name.chars().all(is_token)
            && matches!(kind, "string" | "integer" | "boolean")
            && self.0.len() < MAX_HEADERS
            && !self.0.iter().any(|(other, _)| other.eq_ignore_ascii_case(name));
        is_sound.then(|| self.0.push((name.into(), path.iter().map(|&key| key.into()).collect())))
    }

    pub fn headers(&self, args: &str) -> Vec<(String, String)> {
        let header = |(name, path): &(String, Vec<String>)| {
            let value = path.iter().try_fold(args, |object, key| fields(object, [key])[0])?;
            let text = string(value).or((!value.starts_with(['{', '['])).then(|| value.into()))?;
            let is_plain = text.trim() == text
                && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
                && !(text.starts_with("=?base64?") && text.ends_with("?="));
            let encoded = || format!("=?base64?{}?=", BASE64_STANDARD.encode(&*text));
            Some((format!("Mcp-Param-{name}"), if is_plain { text.to_string() } else { encoded() }))
        };
        self.0.iter().filter_map(header).collect()
    }
}

#[test]
fn marked_arguments_become_headers_and_a_faulty_mark_is_refused() {
    let mark = |kind: &str, name: &str| serde_json::json!({ "type": kind, MARK: name });
    let of = |properties: Value| Mirrored::of(&format!(r#"{{"properties":{properties}}}"#));
    let mirrored = of(serde_json::json!({
        "a": mark("string", "A"),
        "b": { "properties": { "c": mark("integer", "C") } },
        "d": mark("boolean", "D"),
    }));
    let headers = mirrored.unwrap().headers(r#"{"a":"é","b":{"c":7},"d":null}"#);
    let headers: Vec<_> = headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    assert_eq!(headers, ["Mcp-Param-A: =?base64?w6k=?=", "Mcp-Param-C: 7"]);
    for faulty in [
        serde_json::json!({ "a": mark("string", "a b") }),
        serde_json::json!({ "a": mark("object", "A") }),
        serde_json::json!({ "a": { "items": mark("string", "A") } }),
        serde_json::json!({ "a": mark("string", "A"), "b": mark("string", "a") }),
    ] {
        assert!(of(faulty.clone()).is_none(), "{faulty}");
    }
}
