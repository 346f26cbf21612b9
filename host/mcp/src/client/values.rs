//! Converts between a script's plain values and MCP's arguments and results, all as text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::iter::once;

use fuelcell::Json;
use fuelcell::json_text::{Tokens, digest};
use serde::Deserialize;

use super::declared::Declared;
use super::exchange::{Details, RequestFailure};
use crate::json_parts::{container, fields, first_value, items, keys, members, string};
use crate::secrets::holds_mask;

/// The keys of a text block that hold its text, or only serve a client's display.
const TEXT_KEYS: &[&str] = &["type", "text", "mimeType", "annotations", "_meta"];

/// A call's result.
pub(super) struct Answer {
    pub value: Json,
    /// What the server said beside the result, if the value has no place for it.
    pub note: Option<String>,
}

/// The members of a result, under any of their spellings.
#[derive(Default)]
pub(super) struct Parts<'a> {
    kind: Option<Cow<'a, str>>,
    content: Option<&'a str>,
    structured: Option<&'a str>,
    is_error: bool,
    /// The members that the protocol does not define, as the text of an object without its closing
    /// brace.
    others: String,
}

pub(super) fn check_arguments(args: &Json) -> Result<(), &'static str> {
    let is_integer =
        |token: &str| token.trim_start_matches('-').bytes().all(|it| it.is_ascii_digit());
    let is_too_long = |token: &str| token.parse::<i64>().is_err() && token.parse::<u64>().is_err();
    if !args.text().starts_with('{') {
        Err("an MCP tool takes one object, as in callTool(name, { key: value })")
    } else if Tokens::new(args.text())
        .map(|place| &args.text()[place])
        .any(|token| is_integer(token) && is_too_long(token))
    {
        Err("an integer beyond 64 bits would lose digits: send it as a string")
    } else if holds_mask(args.text()) {
        Err("the arguments hold the marker of a secret that was redacted from an earlier result, \
             and would overwrite that secret: change only the parts around it")
    } else {
        Ok(())
    }
}

impl<'a> Parts<'a> {
    pub fn of(result: &'a str) -> Self {
        let mut parts = Self::default();
        if !result.starts_with('{') {
            parts.content = Some(result).filter(|&it| it != "null");
        }
        for (key, value) in members(result).filter(|(_, value)| *value != "null") {
            match string(key).as_deref() {
                Some("resultType") => parts.kind = string(value),
                Some("content") => parts.content = Some(value),
                // `toolResult` is the name in the protocol's first draft.
                Some("structuredContent" | "structured_content" | "toolResult") => {
                    parts.structured = Some(value);
                }
                Some("isError" | "is_error") => {
                    let word = value.trim_matches('"');
                    parts.is_error |=
                        !["", "0", "false"].iter().any(|no| no.eq_ignore_ascii_case(word));
                }
                Some("_meta") => {}
                _ => {
                    let gap = if parts.others.is_empty() { "{" } else { "," };
                    parts.others.extend([gap, key, ":", value]);
                }
            }
        }
        parts
    }

    /// Whether the server wants the request again, with more to it.
    pub fn needs_input(&self) -> bool {
        self.kind.as_deref() == Some("input_required")
    }

    /// What a script gets of a tool's result.
    pub fn into_answer(self, declared: Declared) -> Result<Answer, RequestFailure> {
        let Self { kind, content, structured, is_error, others } = self;
        let others = Some(others).filter(|it| !it.is_empty()).map(|it| it + "}");
        let is_bare =
            || structured.is_none() && content.is_none_or(|it| blocks(it).next().is_none());
        let has_task = |others: &str| {
            fields(others, ["task"])[0].is_some_and(|it| fields(it, ["taskId"]) != [None])
        };
        if kind.as_deref() == Some("task") || others.as_deref().is_some_and(has_task) && is_bare() {
            let message = "it started a task, which a script cannot follow up".into();
            return Err(RequestFailure::Unknown(Details { message, data: others.map(json) }));
        }
        let content = content.unwrap_or("[]");
        if is_error {
            return Err(RequestFailure::Error(error(content, structured, others)));
        }
        let (value, unplaced) = match structured {
            Some(structured) => with_lacking(structured, content, declared),
            None if let Some(others) = others.as_ref().filter(|_| is_bare()) => {
                return Ok(Answer { value: json(others.clone()), note: None });
            }
            None => from_blocks(content, declared),
        };
        Ok(Answer { value, note: unplaced.into_iter().chain(others).reduce(|a, b| a + " " + &b) })
    }

    /// What a script gets of a resource.
    pub fn into_contents(self) -> Result<Answer, RequestFailure> {
        if self.is_error {
            return self.into_answer(Declared::default());
        }
        let others = Some(self.others).filter(|it| !it.is_empty()).map(|it| it + "}");
        let others = others.as_deref().unwrap_or("[]");
        let (contents, note) = match fields(others, ["contents"])[0].or(self.content) {
            Some(contents) => (contents, object(others_than(others, &["contents"]))),
            None => (others, None),
        };
        let list =
            if contents.starts_with('[') { contents.into() } else { format!("[{contents}]") };
        Ok(Answer { value: json(list), note })
    }
}

fn json(text: String) -> Json {
    text.try_into().expect("its parts were read as JSON")
}

/// The blocks of `content`, which is an array of them or else a single one.
fn blocks(content: &str) -> impl Iterator<Item = &str> {
    let only = (!content.starts_with('[')).then_some(content);
    items(content).chain(only).filter(|&block| block != "null")
}

/// The text of a block that has nothing else to give.
fn text_of(block: &str) -> Option<Cow<'_, str>> {
    let text = match fields(block, ["type", "text"]) {
        [Some(r#""text""#), Some(text)] => text,
        // Go leaves out an empty string.
        [Some(r#""text""#), None] if keys(block).all(|key| key == "type" || key == "text") => {
            r#""""#
        }
        [None, Some(text)] if keys(block).count() == 1 => text,
        _ => return string(block),
    };
    Some(string(text).unwrap_or(text.into()))
}

/// The text of `content`, if that is one plain text block, as most results are. It takes one pass,
/// where looking at each block in turn takes several.
fn sole_text(content: &str) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Block<'a> {
        r#type: &'a str,
        text: String,
    }
    // serde would also take a list for a block.
    content.strip_prefix('[')?.trim_ascii_start().strip_prefix('{')?;
    let [block]: [Block; 1] = serde_json::from_str(content).ok()?;
    (block.r#type == "text").then_some(block.text)
}

fn texts(content: &str) -> impl Iterator<Item = Cow<'_, str>> {
    blocks(content).filter_map(text_of)
}

fn joined_texts(content: &str) -> Option<String> {
    texts(content).reduce(|all, text| all + "\n" + text).map(Into::into)
}

/// Reads a result that is an error. Its texts are the message, and all else is the data.
fn error(content: &str, structured: Option<&str>, others: Option<String>) -> Details {
    let data = with_others(structured, others);
    let data = match list(blocks(content).filter(|block| text_of(block).is_none())) {
        Some(blocks) => Some(with_member(data.as_deref().unwrap_or("{}"), "_content", &blocks)),
        None => data,
    };
    let details = joined_texts(content).filter(|text| !text.trim().is_empty());
    let message = details.or(structured.map(Into::into)).unwrap_or("tool failed".into());
    Details { message, data: data.map(json) }
}

/// Reads a JSON-RPC error, and the result that some servers send beside it.
pub(super) fn rpc_error(error: &str, result: Option<&str>) -> Details {
    let [code, data] = fields(error, ["code", "data"]);
    let code = code.map(|code| format!(" (JSON-RPC error {code})")).unwrap_or_default();
    let others = others_than(error, &["code", "message", "data"]);
    let others = object(others.chain(result.map(|result| (r#""result""#, result))));
    Details {
        message: rpc_message(error).into_owned() + &code,
        data: with_others(data, others).map(json),
    }
}

/// The message of a JSON-RPC error, which may be a bare string, or lack its message.
pub(super) fn rpc_message(error: &str) -> Cow<'_, str> {
    string(fields(error, ["message"])[0].unwrap_or(error)).unwrap_or(error.into())
}

/// Whether a member is there only because its server writes every field, set or not.
pub(super) fn is_blank(json: &str) -> bool {
    let is_zero = |json| ["null", "false", "0", r#""""#, "[]", "{}"].contains(&json);
    is_zero(json) || json.starts_with('{') && members(json).all(|(_, value)| is_zero(value))
}

/// The members that say something, and have none of the `known` keys.
fn others_than<'a>(json: &'a str, known: &[&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    members(json).filter(|(key, value)| !known.contains(&key.trim_matches('"')) && !is_blank(value))
}

fn with_others(data: Option<&str>, others: Option<String>) -> Option<String> {
    match (data, others) {
        (Some(data), Some(others)) => Some(with_member(data, "_other", &others)),
        (data, others) => others.or(data.map(Into::into)),
    }
}

/// The value, and what it leaves out of the blocks.
fn from_blocks(content: &str, declared: Declared) -> (Json, Option<String>) {
    if let Some(text) = sole_text(content) {
        let value =
            declared.read(|| once(Cow::from(&*text))).map(json).or_else(|| container(&text));
        return (value.unwrap_or_else(|| Json::new(&text).expect("it is text")), None);
    }
    if blocks(content).any(|block| text_of(block).is_none()) {
        let is_one_block = fields(content, ["type"]) != [None];
        return (json(if is_one_block { format!("[{content}]") } else { content.into() }), None);
    }
    let value = declared.read(|| texts(content)).map_or_else(|| from_texts(content), json);
    (value, object(blocks(content).flat_map(|block| others_than(block, TEXT_KEYS))))
}

fn from_texts(content: &str) -> Json {
    let mut values = texts(content).map(|text| container(&text));
    let value = match (values.next().flatten(), values.next()) {
        (Some(only), None) => Some(only),
        // Python servers send a list as one block for each item.
        (Some(first), second) => second
            .into_iter()
            .chain(values)
            .try_fold(format!("[{first}"), |list, item| Some(list + "," + item?.text()))
            .and_then(|list| (list + "]").try_into().ok()),
        (None, _) => None,
    };
    value.unwrap_or_else(|| Json::new(&joined_texts(content)).expect("it is text or null"))
}

/// Adds to `structured` the blocks that do not repeat it or a part of it. Text is returned
/// separately if adding it would give the value another type than its tool declares.
fn with_lacking(structured: &str, content: &str, declared: Declared) -> (Json, Option<String>) {
    // A text may be a string in the data, or the JSON of any part.
    let digests = |block| match text_of(block) {
        Some(text) if text.trim().is_empty() || text == structured => None,
        Some(text) => {
            let value = first_value(&text).filter(|value| *value == text.trim());
            let quoted = Json::new(&text).expect("it is text");
            Some([Some(quoted.text()), value].map(|json| digest(json?, |_| ())))
        }
        None => Some([digest(block, |_| ()), None]),
    };
    let mut doubtful = blocks(content).filter_map(digests).peekable();
    if doubtful.peek().is_none() {
        return (json(structured.into()), None);
    }
    let mut absent: HashSet<_> = doubtful.flatten().flatten().collect();
    digest(structured, |within| _ = absent.remove(&within));
    let is_lacking =
        |digests: [Option<u128>; 2]| digests.iter().flatten().all(|it| absent.contains(it));
    match list(blocks(content).filter(|block| digests(block).is_some_and(is_lacking))) {
        None => (json(structured.into()), None),
        Some(lacking)
            if declared.has_schema()
                && !structured.starts_with('{')
                && blocks(&lacking).all(|block| text_of(block).is_some()) =>
        {
            (json(structured.into()), joined_texts(&lacking))
        }
        Some(lacking) => (json(with_member(structured, "_content", &lacking)), None),
    }
}

/// An array of the blocks, if there are any.
fn list<'a>(blocks: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut list = blocks.fold("[".to_owned(), |list, block| list + block + ",");
    (list.pop() == Some(',')).then(|| list + "]")
}

/// An object of the members, if there are any.
fn object<'a>(members: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let mut object = members.fold("{".to_owned(), |all, (key, it)| all + key + ":" + it + ",");
    (object.pop() == Some(',')).then(|| object + "}")
}

/// `object` with one more member. Any other value, or an object that has the key, moves to `value`.
fn with_member(object: &str, key: &str, value: &str) -> String {
    match object.strip_suffix('}') {
        Some(members) if keys(object).all(|it| it != key) => {
            let gap = if members.trim_end() == "{" { "" } else { "," };
            format!(r#"{members}{gap}"{key}":{value}}}"#)
        }
        _ => format!(r#"{{"value":{object},"{key}":{value}}}"#),
    }
}
