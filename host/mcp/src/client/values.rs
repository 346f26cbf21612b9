//! Between a script's plain values and MCP's arguments and results.

use fuelcell::Json;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde_json::{Value, json};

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

/// What the script receives, or the message with which its call rejects.
pub(super) fn plain(result: CallToolResult, secrets: &Secrets) -> Result<Json, String> {
    let CallToolResult { content, structured_content, is_error, .. } = result;
    let texts = content.iter().filter_map(ContentBlock::as_text);
    let texts: Vec<&str> = texts.map(|block| &*block.text).collect();
    let structured = structured_content.filter(|value| !value.is_null());
    if is_error == Some(true) {
        let said = (!texts.is_empty()).then(|| texts.join("\n"));
        let said = said.or(structured.map(|it| it.to_string()));
        return Err(said.map_or("tool failed".into(), |said| secrets.mask(said)));
    }
    let value = match structured {
        None if texts.len() == content.len() => from_texts(&texts),
        None => to_json(&json!(content)),
        Some(structured) => {
            let value = with_blocks(structured, &content);
            exact_twin(&value, &texts).unwrap_or_else(|| to_json(&value))
        }
    };
    let masked = secrets.mask_json(value.text());
    masked.map_or(Ok(value), |it| it.try_into().map_err(|_| "its result holds a credential".into()))
}

/// The same value from the text that servers send alongside, which has the digits that rmcp rounded.
fn exact_twin(value: &Value, texts: &[&str]) -> Option<Json> {
    if !may_be_rounded(value) {
        return None;
    }
    // Python servers wrap what is no object, in the structured content alone.
    let forms = texts.iter().flat_map(|&text| [text.into(), format!(r#"{{"result":{text}}}"#)]);
    let mut twins = forms.filter_map(|form: String| container(&form));
    twins.find(|twin| twin.to::<Value>().is_ok_and(|twin| twin == *value))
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

/// Whether it has a number too large for the integers of a [`Value`].
pub(super) fn may_be_rounded(value: &Value) -> bool {
    any_within(value, &|it| it.is_f64() && it.as_f64().is_some_and(|n| n.abs() >= i64::MAX as f64))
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
