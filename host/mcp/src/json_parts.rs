//! Reads the parts of JSON text in place. A part that is missing or of another type reads as nothing.

use std::borrow::Cow;

use fuelcell::json_text::Tokens;
use serde::Deserialize;
use serde_json::value::RawValue;

/// The text as JSON, if it is an object or an array. A file that holds `42` or `null` is no number.
pub(crate) fn container(text: &str) -> Option<fuelcell::Json> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    text.starts_with(['{', '[']).then(|| text.parse().ok())?
}

/// The items of an array.
pub(crate) fn items(json: &str) -> impl Iterator<Item = &str> {
    children(json, '[')
}

/// The keys of an object.
pub(crate) fn keys(json: &str) -> impl Iterator<Item = Cow<'_, str>> {
    children(json, '{').step_by(2).filter_map(string)
}

/// The members of an object, each key as its JSON string.
pub(crate) fn members(json: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut children = children(json, '{');
    std::iter::from_fn(move || children.next().zip(children.next()))
}

/// The well-formed value that `text` starts with.
pub(crate) fn first_value(text: &str) -> Option<&str> {
    // Most values are short strings, which this finds faster than the parser can be set up.
    if let [b'"', rest @ ..] = text.as_bytes()
        && let Some(end) = rest.iter().take(32).position(|it| matches!(it, b'"' | b'\\' | ..b' '))
        && rest[end] == b'"'
    {
        return Some(&text[..end + 2]);
    }
    <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(text)).ok().map(RawValue::get)
}

/// The named members of an object, up to the first that is not well formed. `null` counts as none.
pub(crate) fn fields<'a, const N: usize>(json: &'a str, names: [&str; N]) -> [Option<&'a str>; N] {
    let mut found = [None; N];
    for (key, value) in members(json) {
        let key = string(key);
        if let Some(at) = names.iter().position(|&name| key.as_deref() == Some(name)) {
            found[at] = Some(value).filter(|&value| value != "null");
        }
    }
    found
}

/// The text that a string stands for.
pub(crate) fn string(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if inner.contains('\\') { serde_json::from_str(json).ok() } else { Some(inner.into()) }
}

/// How many values `json` has. Parsed into a tree, each takes a hundred bytes or more.
pub(crate) fn count_values(json: &str) -> usize {
    let text = json.as_bytes();
    let is_key = |end: usize| text[end..].trim_ascii_start().starts_with(b":");
    let is_value = |place: &std::ops::Range<usize>| match text[place.start] {
        b']' | b'}' => false,
        first => first != b'"' || !is_key(place.end),
    };
    Tokens::new(json).filter(is_value).count()
}

/// An array's items, or an object's keys and values in turn.
fn children(json: &str, opening: char) -> impl Iterator<Item = &str> {
    let mut rest = json.trim_ascii_start().strip_prefix(opening);
    std::iter::from_fn(move || {
        let text = rest.take()?.trim_ascii_start();
        // The end is found here, since the parser would take as long to word its error as to read a
        // small value.
        let child = first_value(Some(text).filter(|text| !text.starts_with([']', '}']))?)?;
        rest = text[child.len()..].trim_ascii_start().strip_prefix([',', ':']);
        Some(child)
    })
}
