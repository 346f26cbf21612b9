//! Finds the messages in a line that also holds a server's stray output.

use crate::json_parts::{fields, first_value, keys, string};
use crate::lines::Outline;

/// The most failed tries at an object in one line, since each may read the rest of it.
const MAX_TRIES: usize = 16;

pub(super) enum Found<'a> {
    /// A JSON object, which may be a message.
    Object(&'a str),
    /// The outline of what starts as an object, and is no JSON.
    Broken(String),
}

/// The objects of a line: several if it is a batch, or if output without a line end came first.
pub(super) fn objects(line: &str) -> impl Iterator<Item = Found<'_>> {
    let (mut rest, mut tries, mut follows_words) = (line, 0, false);
    std::iter::from_fn(move || {
        while tries < MAX_TRIES {
            let (before, from) = rest.split_at(rest.find('{')?);
            follows_words |= before.contains(|c: char| !c.is_whitespace() && !"[,".contains(c));
            rest = &from[1..];
            if !rest.trim_ascii_start().starts_with('"') {
                follows_words = true;
                continue;
            }
            let Some(object) = first_value(from) else {
                (tries, follows_words) = (tries + 1, true);
                let outline = Outline::of(from);
                // What is inside a broken message is its data, however it looks.
                if fields(&outline, ["jsonrpc"]) != [None] {
                    rest = "";
                }
                return Some(Found::Broken(outline));
            };
            rest = &from[object.len()..];
            // A log puts a space or a quote before JSON that it quotes. Output that only lacks its
            // line end mostly does not.
            let is_glued = before.ends_with(|c: char| !" \t=:'\"`([,<>".contains(c));
            if !follows_words || is_glued && rest.trim().is_empty() || is_for_us(object) {
                return Some(Found::Object(object));
            }
        }
        None
    })
}

/// Whether an object amid other output is a message to us. A line of a log may quote our own
/// request, or another service's JSON-RPC.
fn is_for_us(object: &str) -> bool {
    const RESULT_KEYS: &str = "capabilities content contents isError protocolVersion resources \
        resourceTemplates resultType structuredContent tools";
    const METHODS: [&str; 3] = ["notifications/tools/list_changed", "ping", "roots/list"];
    match fields(object, ["method", "result"]) {
        [Some(method), _] => string(method).is_some_and(|method| METHODS.contains(&&*method)),
        [None, Some(result)] => keys(result).any(|key| RESULT_KEYS.split(' ').any(|it| it == key)),
        [None, None] => true,
    }
}
