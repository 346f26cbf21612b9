//! Turns a tool's JSON Schemas into TypeScript. They are untrusted: their text reaches the output
//! only as a quoted literal, a plain identifier or a comment that it cannot close.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::start_of;
use crate::Json;
use crate::json::is_invisible;

const UNKNOWN: &str = "unknown";
/// Deeper schemas are declared as `unknown` from there on.
const MAX_DEPTH: usize = 32;
/// What one tool's schemas may cost: the bytes that are read of them, and [`PART_COST`] for each
/// part. Without it, references into one another would multiply a schema's size.
const ROOM: usize = 64 << 10;
const PART_COST: usize = 8;
/// A longer description or list of values would leave no room for the fields after it.
const MAX_COMMENT_BYTES: usize = 8 << 10;
const MAX_ENUM_VALUES: usize = 500;
/// The most that is kept of each of the two names that make up an alias.
const MAX_ALIAS_BYTES: usize = 64;
/// Keywords that TypeScript cannot express and that a caller needs.
const NOTED_KEYWORDS: [&str; 7] =
    ["default", "format", "pattern", "minimum", "maximum", "minItems", "maxItems"];
/// Schema generators give this bound to every integer.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The alternatives of a union.
type Union = Vec<String>;

/// Writes the types of one tool. Each `$ref` becomes an alias that is written once, so recursion
/// ends.
pub(super) struct Writer<'a> {
    /// The start of each alias, which keeps those of different tools apart.
    prefix: String,
    root: &'a Value,
    names: HashMap<&'a str, String>,
    taken: HashSet<String>,
    unwritten: VecDeque<(String, &'a Value)>,
    aliases: String,
    /// The room that is left, or `None` once something has been left out.
    room: Option<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(tool: &str) -> Self {
        let prefix = pascal_case(tool);
        Self {
            prefix: if is_identifier(&prefix) { prefix } else { format!("T{prefix}") },
            root: &Value::Null,
            names: HashMap::new(),
            taken: HashSet::new(),
            unwritten: VecDeque::new(),
            aliases: String::new(),
            room: Some(ROOM),
        }
    }

    pub fn root(&mut self, schema: &'a Value) -> String {
        self.root = schema;
        self.names.clear();
        let written = self.write(schema, 0);
        while let Some((name, target)) = self.unwritten.pop_front() {
            let (about, body) = (self.notes(target, "\n"), self.write(target, 0));
            self.aliases += &format!("{about}type {name} = {body};\n");
        }
        written
    }

    /// The lines that follow the signature.
    pub fn finish(self) -> String {
        self.aliases + self.room.map_or("// These types are too large to show in full.\n", |_| "")
    }

    /// Takes the room for one more part with `bytes` of text. Returns false if there is none.
    fn spend(&mut self, bytes: usize) -> bool {
        self.room = self.room.and_then(|room| room.checked_sub(bytes + PART_COST));
        self.room.is_some()
    }

    /// Maps as many of `items` as there is room for.
    fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut map: impl FnMut(&mut Self, T) -> Option<U>,
    ) -> Vec<U> {
        items.into_iter().map_while(|it| self.spend(0).then(|| map(self, it))).flatten().collect()
    }

    fn write(&mut self, schema: &'a Value, depth: usize) -> String {
        self.union(schema, depth).join(" | ")
    }

    fn union(&mut self, schema: &'a Value, depth: usize) -> Union {
        if schema == false {
            return vec!["never".into()];
        }
        if depth > MAX_DEPTH || !self.spend(0) {
            return vec![UNKNOWN.into()];
        }
        let mut parts = vec![self.own(schema, depth + 1)];
        parts.extend(schema["$ref"].as_str().map(|path| vec![self.alias(path)]));
        for keyword in ["anyOf", "oneOf"] {
            parts.push(self.unions(list(schema, keyword), depth + 1).concat());
        }
        parts.extend(self.unions(list(schema, "allOf"), depth + 1));
        parts.retain(|part| !part.is_empty() && !part.iter().any(|option| option == UNKNOWN));

        let mut union = match parts.len() {
            0 => return vec![UNKNOWN.into()],
            1 => parts.remove(0),
            _ => vec![parts.iter().map(|part| grouped(part)).collect::<Vec<_>>().join(" & ")],
        };
        union.extend((schema["nullable"] == true).then(|| "null".into()));
        let mut seen = HashSet::new();
        union.retain(|option| seen.insert(option.clone()));
        union
    }

    fn unions(&mut self, schemas: &'a [Value], depth: usize) -> Vec<Union> {
        self.each(schemas, |this, schema| Some(this.union(schema, depth)))
    }

    /// The type that a schema gives by itself, apart from what it refers to or combines.
    fn own(&mut self, schema: &'a Value, depth: usize) -> Union {
        if let Some(value) = schema.get("const") {
            return self.literal(value).into_iter().collect();
        }
        if let Some(values) = schema["enum"].as_array() {
            let mut union = self.each(values.iter().take(MAX_ENUM_VALUES), Self::literal);
            let missing = values.len() - union.len();
            union.extend((missing > 0).then(|| format!("/* {missing} more */ {UNKNOWN}")));
            return union;
        }
        let mut kinds: Vec<&str> = match &schema["type"] {
            kind @ Value::String(_) => self.text(kind).into_iter().collect(),
            Value::Array(kinds) => self.each(kinds, Self::text),
            _ if schema.get("properties").is_some() => vec!["object"],
            _ if !list(schema, "required").is_empty() => vec!["object"],
            _ if schema.get("items").is_some() => vec!["array"],
            _ => Vec::new(),
        };
        let mut seen = HashSet::new();
        kinds.retain(|kind| seen.insert(*kind));
        let write = |kind| match kind {
            "string" | "boolean" | "null" => kind.into(),
            "number" | "integer" => "number".into(),
            "array" => self.array(schema, depth),
            "object" => self.object(schema, depth),
            _ => UNKNOWN.into(),
        };
        kinds.into_iter().map(write).collect()
    }

    fn array(&mut self, schema: &'a Value, depth: usize) -> String {
        // Before draft 2020-12, a tuple was a list under `items`.
        if let Some(items) = schema["prefixItems"].as_array().or(schema["items"].as_array()) {
            let items = self.each(items, |this, item| Some(this.write(item, depth)));
            return format!("[{}]", items.join(", "));
        }
        format!("{}[]", grouped(&self.union(&schema["items"], depth)))
    }

    fn object(&mut self, schema: &'a Value, depth: usize) -> String {
        let required = self.each(list(schema, "required"), Self::text);
        let mut undescribed: HashSet<&str> = required.iter().copied().collect();
        let properties = schema["properties"].as_object();
        let mut members = self.each(properties.into_iter().flatten(), |this, (name, property)| {
            this.spend(name.len()).then(|| {
                let about = this.notes(property, " ");
                let mark = if undescribed.remove(name.as_str()) { "" } else { "?" };
                format!("{about}{}{mark}: {}", key(name), this.write(property, depth))
            })
        });
        // Each option of a choice of required fields names only those, and its parent has the types.
        let undescribed = required.into_iter().filter(|name| undescribed.remove(name));
        members.extend(undescribed.map(|name| format!("{}: {UNKNOWN}", key(name))));

        let others = &schema["additionalProperties"];
        let is_open = others == true || others.is_object();
        let is_bare = properties.is_none() && members.is_empty() && others != false;
        if is_open || is_bare || self.room.is_none() {
            // An index signature must also admit the named members.
            let value = if members.is_empty() { self.write(others, depth) } else { UNKNOWN.into() };
            members.push(format!("[key: string]: {value}"));
        }
        if members.is_empty() { "{}".into() } else { format!("{{ {} }}", members.join("; ")) }
    }

    fn alias(&mut self, path: &'a str) -> String {
        if !self.spend(path.len() + self.prefix.len()) {
            return UNKNOWN.into();
        }
        if let Some(name) = self.names.get(path) {
            return name.clone();
        }
        let target = path.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let Some(target) = target else { return UNKNOWN.into() };
        let last = path.rsplit_once('/').map_or("Root", |(_, last)| last);
        let mut name = format!("{}_{}", self.prefix, pascal_case(last));
        if self.taken.contains(&name) {
            name = format!("{name}_{}", self.taken.len());
        }
        self.taken.insert(name.clone());
        self.names.insert(path, name.clone());
        self.unwritten.push_back((name.clone(), target));
        name
    }

    /// A comment with the description and the noted keywords.
    fn notes(&mut self, schema: &Value, gap: &str) -> String {
        let description = schema["description"].as_str().unwrap_or("");
        if !self.spend(description.len().min(MAX_COMMENT_BYTES)) {
            return String::new();
        }
        let mut notes = one_line(description, MAX_COMMENT_BYTES);
        for keyword in NOTED_KEYWORDS {
            let value = &schema[keyword];
            if !value.is_null()
                && value.as_f64().is_none_or(|bound| bound.abs() < MAX_SAFE_INTEGER)
                && let Some(value) = self.literal(value)
            {
                notes += &format!(" @{keyword} {value}");
            }
        }
        comment(&notes, gap)
    }

    fn text(&mut self, value: &'a Value) -> Option<&'a str> {
        value.as_str().filter(|text| self.spend(text.len()))
    }

    fn literal(&mut self, value: &Value) -> Option<String> {
        let json = self.room.map(|_| Json::new(value).expect("a value is JSON"))?;
        self.spend(json.text().len()).then(|| json.visible())
    }
}

pub(super) fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema[keyword].as_array().map_or(&[], Vec::as_slice)
}

/// The union as an operand of `&` or `[]`.
fn grouped(union: &[String]) -> String {
    match union {
        [only] if !only.contains(" & ") => only.clone(),
        _ => format!("({})", union.join(" | ")),
    }
}

/// The words in the first `bytes` of `text`, with single spaces and no invisible characters.
pub(crate) fn one_line(text: &str, bytes: usize) -> String {
    let words = start_of(text, bytes).split(|c: char| c.is_whitespace() || is_invisible(c));
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if text.len() > bytes { line + "…" } else { line }
}

/// `text` as a doc comment on one line, followed by `gap`, or nothing if there is no text.
pub(super) fn comment(text: &str, gap: &str) -> String {
    let line = one_line(text, MAX_COMMENT_BYTES);
    if line.is_empty() { line } else { format!("/** {} */{gap}", line.replace("*/", "*\\/")) }
}

/// A string literal, which cannot pass for the text around it.
pub(crate) fn quoted(text: &str) -> String {
    Json::new(text).expect("it is text").visible()
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$')
}

pub(crate) fn key(name: &str) -> String {
    if is_identifier(name) { name.into() } else { quoted(name) }
}

fn pascal_case(text: &str) -> String {
    let words = start_of(text, MAX_ALIAS_BYTES).split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}
