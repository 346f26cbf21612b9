//! Between a script's plain values and MCP's arguments and results.

use fuelcell::Json;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde_json::{Value, json};

use crate::config::Secrets;

pub(super) fn arguments(args: &Json) -> Result<JsonObject, String> {
    let args_value: Value = args.to().map_err(|error| error.to_string())?;
    let is_rounded = |number: f64| {
        let spellings = [number.to_string(), format!("{number:e}").replace('e', "e+")];
        !spellings.iter().any(|spelling| args.text().contains(spelling))
    };
    if any_within(&args_value, &|value| huge_number(value).is_some_and(is_rounded)) {
        return Err("an integer beyond 64 bits would lose digits: send it as a string".into());
    }
    match args_value {
        Value::Object(arguments) => Ok(arguments),
        _ => Err("an MCP tool takes one object, as in callTool(name, { key: value })".into()),
    }
}

/// What the script receives, or the message with which its call rejects.
pub(super) fn plain(result: CallToolResult, secrets: &Secrets) -> Result<Json, String> {
    let CallToolResult { content, structured_content, is_error, .. } = result;
    let texts = content.iter().filter_map(ContentBlock::as_text);
    let texts: Vec<String> = texts.map(|block| secrets.mask(block.text.clone())).collect();
    let structured = structured_content.filter(|value| !value.is_null());
    if is_error == Some(true) {
        let said = (!texts.is_empty()).then(|| texts.join("\n"));
        return Err(said.or(structured.map(|it| it.to_string())).unwrap_or("tool failed".into()));
    }
    let mut value = match structured {
        None if texts.len() == content.len() => return Ok(from_texts(&texts)),
        None => json!(content),
        Some(structured) => with_blocks(structured, &content),
    };
    secrets.mask_within(&mut value);
    // rmcp has rounded such a number, and the text that servers send alongside still has its digits.
    if any_within(&value, &|value| huge_number(value).is_some())
        && let Some(twin) = texts.first().and_then(|text| container(text))
        && twin.to::<Value>().is_ok_and(|twin| twin == value)
    {
        return Ok(twin);
    }
    Ok(to_json(&value))
}

fn from_texts(texts: &[String]) -> Json {
    match texts.iter().map(|text| container(text)).collect::<Option<Vec<Json>>>().as_deref() {
        Some([]) => to_json(&()),
        Some([only]) => only.clone(),
        // Python servers send a list as one block for each item.
        Some(items) => to_json(&items),
        None => to_json(&texts.join("\n")),
    }
}

/// Other JSON stays text: a file that holds `42` or `null` is no number.
fn container(text: &str) -> Option<Json> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    text.starts_with(['{', '[']).then(|| text.parse().ok())?
}

/// Adds the blocks that are not text, unless the structured content has them already.
fn with_blocks(structured: Value, content: &[ContentBlock]) -> Value {
    let blocks = content.iter().filter(|block| block.as_text().is_none()).map(|block| json!(block));
    let blocks: Vec<Value> =
        blocks.filter(|block| !any_within(&structured, &|value| value == block)).collect();
    match structured {
        _ if blocks.is_empty() => structured,
        Value::Object(mut members) if !members.contains_key("_content") => {
            members.insert("_content".into(), blocks.into());
            members.into()
        }
        value => json!({ "value": value, "_content": blocks }),
    }
}

/// A number too large for the integers of a [`Value`].
fn huge_number(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| value.is_f64() && number.abs() >= i64::MAX as f64)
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
