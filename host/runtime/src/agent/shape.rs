//! The type of a result, as TypeScript, for a model that has guessed it wrongly.

use serde::de::IgnoredAny;

use super::outline::{Member, Node, Outline};
use crate::Json;
use crate::catalogue::key;

const MAX_DEPTH: usize = 5;
/// Once the text is this long, the objects that are open get no more keys.
const MAX_BYTES: usize = 400;
const MAX_KEY_BYTES: usize = 80;

/// The TypeScript type of `value`. An array gets the type of its first item.
pub(super) fn of(value: &Json) -> String {
    let mut shape = String::new();
    write(Outline::new(value.text()).root(), 0, &mut shape);
    match &*shape {
        "string" => "string /* text, with no fields */".into(),
        _ => shape,
    }
}

fn write(node: Node, depth: usize, shape: &mut String) {
    let Some(mut members) = node.members() else { return shape.push_str(scalar(node.text)) };
    if !node.is_object() {
        let Some(first) = members.next() else { return shape.push_str("[]") };
        match depth < MAX_DEPTH {
            true => write(first.value, depth + 1, shape),
            false => shape.push_str("unknown"),
        }
        return shape.push_str(&format!("[] /* length {} */", members.count() + 1));
    }
    let mut gap = "{ ";
    for Member { key: name, value } in members {
        shape.push_str(std::mem::replace(&mut gap, "; "));
        if depth >= MAX_DEPTH || shape.len() >= MAX_BYTES || name.len() > MAX_KEY_BYTES {
            shape.push('…');
            break;
        }
        shape.push_str(&serde_json::from_str(name).map_or(name.into(), |it: String| key(&it)));
        shape.push_str(": ");
        write(value, depth + 1, shape);
    }
    shape.push_str(if gap == "{ " { "{}" } else { " }" });
}

fn scalar(json: &str) -> &'static str {
    let holds_json = |text: String| {
        text.trim_start().starts_with(['{', '['])
            && serde_json::from_str::<IgnoredAny>(&text).is_ok()
    };
    match json.as_bytes()[0] {
        b'"' if serde_json::from_str(json).is_ok_and(holds_json) => "string /* JSON.parse it */",
        b'"' => "string",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    }
}
