//! Between a script's plain values and MCP's arguments and results.

use fuelcell::{Json, ToolError};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde_json::{Value, json};

use super::message::verbatim;
use crate::config::{MASK, Secrets};
use crate::tokens::{container, tokens};

pub(super) fn arguments(args: &Json) -> Result<JsonObject, String> {
    if args.text().contains(MASK) {
        return Err(format!(
            "the arguments hold {MASK}, which stands for a credential in an earlier result, and would overwrite it: leave that part out"
        ));
    }
    let args_value: Value = args.to().map_err(|error| error.to_string())?;
    let is_integer =
        |token: &str| token.trim_start_matches('-').bytes().all(|it| it.is_ascii_digit());
    let is_too_long = |token: &str| token.parse::<i64>().is_err() && token.parse::<u64>().is_err();
    if tokens(args.text()).any(|token| is_integer(token) && is_too_long(token)) {
        return Err("an integer beyond 64 bits would lose digits: send it as a string".into());
    }
    match args_value {
        Value::Object(arguments) => Ok(arguments),
        _ => Err("an MCP tool takes one object, as in callTool(name, { key: value })".into()),
    }
}

/// What the script receives, or the error with which its call rejects.
pub(super) fn plain(result: &CallToolResult, secrets: &Secrets) -> Result<Json, ToolError> {
    let content = &result.content;
    let texts = content.iter().filter_map(ContentBlock::as_text);
    let texts: Vec<&str> = texts.map(|block| &*block.text).collect();
    let structured = result.structured_content.as_ref().filter(|value| !value.is_null());
    if result.is_error == Some(true) {
        let said = (!texts.is_empty()).then(|| texts.join("\n"));
        let said = said.or(structured.map(Value::to_string));
        return Err(ToolError::new(said.map_or("tool failed".into(), |said| secrets.mask(said))));
    }
    let value = match structured {
        None if texts.len() == content.len() => from_texts(&texts),
        None => to_json(content),
        Some(structured) => {
            let exact = verbatim(result).ok_or_else(|| {
                ToolError::unknown("the call was made, but its result cannot be read")
            })?;
            with_blocks(exact, structured, content)
        }
    };
    let Some(masked) = secrets.mask_json(value.text()) else { return Ok(value) };
    masked.try_into().map_err(|_| ToolError::new("its result holds a credential"))
}

fn from_texts(texts: &[&str]) -> Json {
    match texts.iter().map(|text| container(text)).collect::<Option<Vec<Json>>>().as_deref() {
        Some([]) => to_json(&()),
        Some([only]) => only.clone(),
        // Python servers send a list as one block for each item.
        Some(items) => to_json(&items),
        None => to_json(&texts.join("\n")),
    }
}

/// Adds the blocks that are not text to `exact`, the text of `structured`, unless it has them already.
fn with_blocks(exact: Json, structured: &Value, content: &[ContentBlock]) -> Json {
    let blocks = content.iter().filter(|block| block.as_text().is_none()).map(|block| json!(block));
    let blocks: Vec<Value> =
        blocks.filter(|block| !any_within(structured, &|value| value == block)).collect();
    if blocks.is_empty() {
        return exact;
    }
    let opening = match exact.text().strip_suffix('}') {
        Some(members) if structured.get("_content").is_none() => {
            format!("{members}{}", if members.trim_end() == "{" { "" } else { "," })
        }
        _ => format!(r#"{{"value":{exact},"#),
    };
    format!(r#"{opening}"_content":{}}}"#, to_json(&blocks)).try_into().expect("it stays JSON")
}

fn any_within(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    test(value)
        || match value {
            Value::Array(items) => items.iter().any(|item| any_within(item, test)),
            Value::Object(members) => members.values().any(|member| any_within(member, test)),
            _ => false,
        }
}

fn to_json(value: &impl serde::Serialize) -> Json {
    Json::new(value).expect("it was read from JSON")
}
