//! Between a script's plain values and MCP's arguments and results, all as text.

use std::borrow::Cow;
use std::collections::HashSet;

use fuelcell::Json;
use fuelcell::json_text::{Tokens, digest};

use crate::config::holds_mask;
use crate::tokens::{container, fields, items, keys, string};

/// What a server says to a call.
pub(super) enum Answer {
    Value(Json),
    Error(String),
    Question,
    TooLarge {
        bytes: usize,
    },
    /// Why there is no result, though the call may have taken effect.
    Unknown(Cow<'static, str>),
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

pub(super) fn answer(result: &str) -> Answer {
    const KEYS: [&str; 6] =
        ["resultType", "task", "content", "structuredContent", "isError", "_meta"];
    let [kind, task, content, structured, is_error, _] = fields(result, KEYS);
    // What stands under any other key would be lost, and the script would get `null`.
    let is_known = content.or(structured).is_some()
        || is_error == Some("true")
        || keys(result).all(|key| KEYS.contains(&&*key));
    let kind = kind.and_then(string);
    match kind.as_deref() {
        Some("input_required") => return Answer::Question,
        kind if kind == Some("task") || task.is_some() && content.or(structured).is_none() => {
            return Answer::Unknown("it started a task, which a script cannot follow up".into());
        }
        None | Some("complete")
            if result.starts_with('{')
                && is_known
                && content.is_none_or(is_list_of_blocks)
                && matches!(is_error, None | Some("true" | "false")) => {}
        _ => return Answer::Unknown("its result has another shape than a tool's".into()),
    }
    let content = content.unwrap_or("[]");
    if is_error == Some("true") {
        let said = joined_texts(content).or(structured.map(Into::into));
        return Answer::Error(said.unwrap_or("tool failed".into()));
    }
    let value = match structured {
        Some(structured) => with_blocks(structured, content),
        None if other_blocks(content).next().is_some() => content.into(),
        None => return Answer::Value(from_texts(content)),
    };
    Answer::Value(value.try_into().expect("its parts were read as JSON"))
}

fn is_list_of_blocks(json: &str) -> bool {
    json.starts_with('[') && items(json).all(|block| block.starts_with('{'))
}

/// The JSON string of a text block.
fn text_of(block: &str) -> Option<&str> {
    let [kind, text] = fields(block, ["type", "text"]);
    text.filter(|text| text.starts_with('"') && kind == Some(r#""text""#))
}

fn texts(content: &str) -> impl Iterator<Item = Cow<'_, str>> {
    items(content).filter_map(text_of).filter_map(string)
}

fn other_blocks(content: &str) -> impl Iterator<Item = &str> {
    items(content).filter(|block| text_of(block).is_none())
}

fn joined_texts(content: &str) -> Option<String> {
    texts(content).reduce(|all, text| all + "\n" + text).map(Into::into)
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

/// Adds the blocks that are not text to `structured`, unless it has them already.
fn with_blocks(structured: &str, content: &str) -> String {
    let digest_of = |block| digest(block, |_| ());
    let mut lacking: HashSet<_> = other_blocks(content).map(digest_of).collect();
    if !lacking.is_empty() {
        digest(structured, |within| _ = lacking.remove(&Some(within)));
    }
    if lacking.is_empty() {
        return structured.into();
    }
    let opening = match structured.strip_suffix('}') {
        Some(members) if fields(structured, ["_content"]) == [None] => {
            format!("{members}{}", if members.trim_end() == "{" { "" } else { "," })
        }
        _ => format!(r#"{{"value":{structured},"#),
    };
    let blocks = other_blocks(content).filter(|&block| lacking.contains(&digest_of(block)));
    let mut value = blocks.fold(opening + r#""_content":["#, |value, block| value + block + ",");
    value.pop();
    value + "]}"
}
