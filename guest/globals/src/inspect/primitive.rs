//! Primitives and property names, with strings in quotes.

use std::fmt::Write;

use fuelcell_realm::{code_units, text_of};
use rquickjs::{Result, Value};

const MAX_STRING_UNITS: usize = 10_000;
/// A string up to this long is never split at its line breaks.
const SHORT_STRING_UNITS: usize = 16;

/// A string too long for the line is split at its line breaks.
pub(super) fn show(value: &Value<'_>, indent: usize, line_width: usize) -> Result<String> {
    if let Some(integer) = value.as_int() {
        Ok(integer.to_string())
    } else if let Some(string) = value.as_string() {
        Ok(show_string(&code_units(string)?, indent, line_width))
    } else if value.as_float().is_some_and(|number| number == 0.0 && number.is_sign_negative()) {
        Ok("-0".into())
    } else {
        Ok(text_of(value)? + if value.is_big_int() { "n" } else { "" })
    }
}

/// A property's name, in quotes unless it is a plain identifier.
pub(super) fn key(key: &Value<'_>, enumerable: bool) -> Result<String> {
    let text = text_of(key)?;
    let is_identifier = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    Ok(match key.as_string() {
        _ if !enumerable => format!("[{text}]"),
        None if key.is_int() => format!("'{text}'"),
        Some(_) if text == "__proto__" => "['__proto__']".into(),
        Some(string) if !is_identifier => quote(&code_units(string)?),
        _ => text,
    })
}

/// The first `limit` bytes, in hexadecimal.
pub(crate) fn bytes(bytes: &[u8], limit: usize) -> String {
    let (shown, cut) = bytes.split_at(bytes.len().min(limit));
    let mut words: Vec<_> = shown.iter().map(|byte| format!("{byte:02x}")).collect();
    words.extend((!cut.is_empty()).then(|| more(cut.len(), "byte")));
    words.join(" ")
}

/// Says how many things were left out.
pub(super) fn more(count: usize, noun: &str) -> String {
    format!("... {count} more {noun}{}", plural(count))
}

pub(super) fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

fn show_string(units: &[u16], indent: usize, line_width: usize) -> String {
    let (shown, cut) = units.split_at(units.len().min(MAX_STRING_UNITS));
    let mut text = if shown.len() > SHORT_STRING_UNITS && indent + shown.len() + 4 > line_width {
        let lines: Vec<_> =
            shown.split_inclusive(|&unit| unit == u16::from(b'\n')).map(quote).collect();
        lines.join(&format!(" +\n{}", " ".repeat(indent + 2)))
    } else {
        quote(shown)
    };
    if !cut.is_empty() {
        text += &more(cut.len(), "character");
    }
    text
}

/// Uses the first kind of quote that needs no escaping.
fn quote(units: &[u16]) -> String {
    let has = |byte: u8| units.contains(&byte.into());
    let has_placeholder = || units.windows(2).any(|pair| pair == [b'$', b'{'].map(u16::from));
    let mark = match () {
        () if !has(b'\'') => '\'',
        () if !has(b'"') => '"',
        () if !has(b'`') && !has_placeholder() => '`',
        () => '\'',
    };
    let mut text = String::with_capacity(units.len() + 2);
    text.push(mark);
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok('\u{8}') => text.push_str("\\b"),
            Ok('\t') => text.push_str("\\t"),
            Ok('\n') => text.push_str("\\n"),
            Ok('\u{c}') => text.push_str("\\f"),
            Ok('\r') => text.push_str("\\r"),
            Ok(special) if special == mark || special == '\\' => text.extend(['\\', special]),
            Ok(control) if control.is_control() => {
                _ = write!(text, "\\x{:02X}", u32::from(control))
            }
            Ok(plain) => text.push(plain),
            Err(lone) => _ = write!(text, "\\u{:x}", lone.unpaired_surrogate()),
        }
    }
    text.push(mark);
    text
}
