//! Writes a string as a JSON literal.

use std::fmt::Write as _;

use crate::raw::Text;
use crate::scan::skip_plain;

/// A lone surrogate becomes U+FFFD.
#[inline]
pub fn quote(text: Text<'_>, out: &mut String) {
    out.reserve(text.len() + 2);
    out.push('"');
    match text {
        Text::Latin1(mut bytes) => loop {
            let (plain, rest) = bytes.split_at(skip_plain(bytes, 0));
            // SAFETY: Plain bytes are ASCII.
            out.push_str(unsafe { str::from_utf8_unchecked(plain) });
            let Some((&special, rest)) = rest.split_first() else { break };
            push_escaped(special.into(), out);
            bytes = rest;
        },
        Text::Utf16(units) => {
            for char in char::decode_utf16(units.iter().copied()) {
                push_escaped(char.unwrap_or(char::REPLACEMENT_CHARACTER), out);
            }
        }
    }
    out.push('"');
}

#[inline]
fn push_escaped(char: char, out: &mut String) {
    match char {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        '\u{8}' => out.push_str("\\b"),
        '\u{c}' => out.push_str("\\f"),
        ..' ' => write!(out, "\\u{:04x}", char as u32).expect("a String takes any text"),
        _ => out.push(char),
    }
}
