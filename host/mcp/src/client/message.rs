//! Reads a server's message from its text.
//!
//! rmcp rounds long numbers, and drops a message that it cannot parse, which leaves its call waiting.

use fuelcell::Json;
use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ErrorCode, JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerResult,
};
use serde::Deserialize;

use crate::tokens::tokens;

/// Marks the error that takes the place of a reply which cannot be read.
pub(super) const UNREADABLE: ErrorCode = ErrorCode(i32::MIN);
/// The key in a result's `_meta` that carries the text of its structured content through rmcp.
const VERBATIM: &str = "fuelcell/verbatim";

/// `None` for what is no message, such as a line of a server's log.
pub(super) fn read(text: &str) -> Option<ServerJsonRpcMessage> {
    let text = text.trim_start_matches('\u{feff}');
    parse(text).or_else(|_| parse(&without_lone_surrogates(text))).ok().or_else(|| {
        let error = ErrorData::new(UNREADABLE, "its reply is not well-formed JSON-RPC", None);
        Some(ServerJsonRpcMessage::error(error, Some(answered_id(text)?)))
    })
}

/// The structured content as the server wrote it, which [`read`] has put in `result`.
pub(super) fn verbatim(result: &CallToolResult) -> Option<Json> {
    result.meta.as_ref()?.0.get(VERBATIM)?.as_str()?.parse().ok()
}

fn parse(text: &str) -> serde_json::Result<ServerJsonRpcMessage> {
    #[derive(Deserialize)]
    struct Response {
        result: Structured,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Structured {
        structured_content: Json,
    }

    let mut message = serde_json::from_str(text)?;
    if let JsonRpcMessage::Response(response) = &mut message
        && let ServerResult::CallToolResult(result) = &mut response.result
        && result.structured_content.is_some()
    {
        let content = serde_json::from_str::<Response>(text)?.result.structured_content;
        result.meta.get_or_insert_default().0.insert(VERBATIM.into(), content.text().into());
    }
    Ok(message)
}

/// A server in JavaScript sends half of a pair when it cuts a text in the middle of an emoji.
fn without_lone_surrogates(text: &str) -> String {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), text);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\u{fffd}")),
            _ => (if escape.starts_with(r"\\") { 2 } else { 1 }, None),
        };
        mended.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    mended + rest
}

/// The id of a response, whatever is wrong with the values in it.
fn answered_id(text: &str) -> Option<RequestId> {
    let mut depth = 0_isize;
    let outermost = tokens(text).filter(|&token| {
        depth += isize::from(matches!(token, "{" | "[")) - isize::from(matches!(token, "}" | "]"));
        depth == 1 && !token.trim().is_empty()
    });
    let outermost: Vec<&str> = outermost.collect();
    let member = |key: &str| outermost.windows(2).position(|pair| pair == [key, ":"]);
    member(r#""jsonrpc""#).and(member(r#""result""#).or(member(r#""error""#)))?;
    serde_json::from_str(outermost.get(member(r#""id""#)? + 2)?).ok()
}
