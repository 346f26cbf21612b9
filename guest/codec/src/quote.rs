//! Writes a string as a JSON literal.

use std::fmt::Write as _;

use crate::raw::Text;
use crate::scan::{is_plain, skip_plain};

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
        Text::Utf16(units) => push_utf16(units, out),
    }
    out.push('"');
}

fn push_utf16(mut units: &[u16], out: &mut String) {
    loop {
        let (plain, rest) =
            units.split_at(units.iter().take_while(|&&unit| is_plain(unit)).count());
        // SAFETY: Plain units are ASCII.
        unsafe { out.as_mut_vec() }.extend(plain.iter().map(|&unit| unit as u8));
        let Some(char) = char::decode_utf16(rest.iter().copied()).next() else { break };
        let char = char.unwrap_or(char::REPLACEMENT_CHARACTER);
        push_escaped(char, out);
        units = &rest[char.len_utf16()..];
    }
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
