//! Turns a tool's JSON Schemas into TypeScript. They are untrusted: their text reaches the output
//! only as a quoted literal, a plain identifier or a comment that it cannot close.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use crate::json::is_invisible;
use crate::{Json, Tool};

const UNKNOWN: &str = "unknown";
/// Deeper schemas are declared as `unknown` from there on.
const MAX_DEPTH: usize = 32;
/// Keywords that TypeScript cannot express and that a caller needs.
const NOTED_KEYWORDS: [&str; 7] =
    ["default", "format", "pattern", "minimum", "maximum", "minItems", "maxItems"];
/// Schema generators give this bound to every integer.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

impl Tool {
    /// Declares the tool as an overload of `callTool`, followed by the types that it refers to.
    pub fn declaration(&self) -> String {
        let mut writer = Writer::new(self.name());
        let args = match self.input_schema() {
            None => ", args?: unknown".into(),
            Some(schema) => match writer.root(schema) {
                args if args == "null" || args == "{}" => String::new(),
                args if schema["type"] == "object" && needs_nothing(schema) => {
                    format!(", args?: {args}")
                }
                args => format!(", args: {args}"),
            },
        };
        let result = self.output_schema().map_or(UNKNOWN.into(), |schema| writer.root(schema));
        let about = comment(self.description().unwrap_or(""), "\n");
        let (name, aliases) = (literal(&self.name().into()), writer.aliases);
        format!(
            "{about}declare function callTool(name: {name}{args}): Promise<{result}>;\n{aliases}"
        )
    }
}

fn needs_nothing(schema: &Value) -> bool {
    let parts = ["required", "anyOf", "oneOf", "allOf"];
    parts.iter().all(|part| list(schema, part).is_empty()) && schema.get("$ref").is_none()
}

/// The alternatives of a union.
type Union = Vec<String>;

/// Each `$ref` becomes an alias that is written once, so recursion ends and the output stays linear.
struct Writer<'a> {
    /// Keeps the aliases of different tools apart.
    prefix: String,
    root: &'a Value,
    names: HashMap<&'a str, String>,
    taken: HashSet<String>,
    unwritten: VecDeque<(String, &'a Value)>,
    aliases: String,
}

impl<'a> Writer<'a> {
    fn new(tool: &str) -> Self {
        let prefix = pascal_case(tool);
        let is_identifier = prefix.starts_with(|c: char| c.is_ascii_alphabetic());
        Self {
            prefix: if is_identifier { prefix } else { format!("T{prefix}") },
            root: &Value::Null,
            names: HashMap::new(),
            taken: HashSet::new(),
            unwritten: VecDeque::new(),
            aliases: String::new(),
        }
    }

    fn root(&mut self, schema: &'a Value) -> String {
        self.root = schema;
        self.names.clear();
        let written = self.write(schema, 0);
        while let Some((name, target)) = self.unwritten.pop_front() {
            let (about, body) = (comment(&notes(target), "\n"), self.write(target, 0));
            self.aliases += &format!("{about}type {name} = {body};\n");
        }
        written
    }

    fn write(&mut self, schema: &'a Value, depth: usize) -> String {
        self.union(schema, depth).join(" | ")
    }

    fn union(&mut self, schema: &'a Value, depth: usize) -> Union {
        if schema == false {
            return vec!["never".into()];
        }
        if depth > MAX_DEPTH {
            return vec![UNKNOWN.into()];
        }
        let mut parts = vec![self.own(schema, depth + 1)];
        parts.extend(schema["$ref"].as_str().map(|path| vec![self.alias(path)]));
        for keyword in ["anyOf", "oneOf"] {
            let options = list(schema, keyword).iter();
            parts.push(options.flat_map(|option| self.union(option, depth + 1)).collect());
        }
        parts.extend(list(schema, "allOf").iter().map(|part| self.union(part, depth + 1)));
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

    /// The type that a schema gives by itself, apart from what it refers to or combines.
    fn own(&mut self, schema: &'a Value, depth: usize) -> Union {
        if let Some(value) = schema.get("const") {
            return vec![literal(value)];
        }
        if let Some(values) = schema["enum"].as_array() {
            return values.iter().map(literal).collect();
        }
        let mut kinds: Vec<&str> = match &schema["type"] {
            Value::String(kind) => vec![kind],
            Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
            _ if schema.get("properties").is_some() => vec!["object"],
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
            let items: Vec<String> = items.iter().map(|item| self.write(item, depth)).collect();
            return format!("[{}]", items.join(", "));
        }
        format!("{}[]", grouped(&self.union(&schema["items"], depth)))
    }

    fn object(&mut self, schema: &'a Value, depth: usize) -> String {
        let required: HashSet<&str> =
            list(schema, "required").iter().filter_map(Value::as_str).collect();
        let properties = schema["properties"].as_object();
        let mut members = Vec::new();
        for (name, property) in properties.into_iter().flatten() {
            let about = comment(&notes(property), " ");
            let mark = if required.contains(name.as_str()) { "" } else { "?" };
            members.push(format!("{about}{}{mark}: {}", key(name), self.write(property, depth)));
        }
        let others = &schema["additionalProperties"];
        let is_open = others == true || others.is_object();
        if is_open || properties.is_none() && others != false {
            // An index signature must also admit the named members.
            let value = if members.is_empty() { self.write(others, depth) } else { UNKNOWN.into() };
            members.push(format!("[key: string]: {value}"));
        }
        if members.is_empty() { "{}".into() } else { format!("{{ {} }}", members.join("; ")) }
    }

    fn alias(&mut self, path: &'a str) -> String {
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
}

fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema[keyword].as_array().map_or(&[], Vec::as_slice)
}

/// The union as an operand of `&` or `[]`.
fn grouped(union: &[String]) -> String {
    match union {
        [only] if !only.contains(" & ") => only.clone(),
        _ => format!("({})", union.join(" | ")),
    }
}

fn notes(schema: &Value) -> String {
    let mut notes = schema["description"].as_str().unwrap_or("").to_owned();
    for keyword in NOTED_KEYWORDS {
        let value = &schema[keyword];
        if !value.is_null() && value.as_f64().is_none_or(|bound| bound.abs() < MAX_SAFE_INTEGER) {
            notes += &format!(" @{keyword} {value}");
        }
    }
    notes
}

/// One line, followed by `gap`, or nothing if there is no text.
fn comment(text: &str, gap: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_invisible(c));
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if line.is_empty() { line } else { format!("/** {} */{gap}", line.replace("*/", "*\\/")) }
}

fn literal(value: &Value) -> String {
    Json::new(value).expect("a value is JSON").visible()
}

fn key(name: &str) -> String {
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    if is_identifier { name.into() } else { literal(&name.into()) }
}

fn pascal_case(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}
