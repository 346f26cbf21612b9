//! The engine's strings, which may hold lone surrogates, in Rust's terms.

use rquickjs::{Result, Value};

use crate::engine::with_encoded;
use crate::intrinsics;

/// `String(value)`, made well-formed.
pub fn text_of(value: &Value<'_>) -> Result<String> {
    match value.as_string() {
        Some(string) => well_formed(string),
        None => well_formed(&intrinsics::apply("String", value)?),
    }
}

/// Converts a string, with U+FFFD in place of each lone surrogate.
pub fn well_formed(string: &rquickjs::String<'_>) -> Result<String> {
    with_encoded(string, false, |bytes| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            // A surrogate's three bytes come as three invalid chunks, and only the first is 0xED.
            if chunk.invalid().first() == Some(&0xED) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        text
    })
}

/// The UTF-16 code units of a string, lone surrogates included.
pub fn code_units(string: &rquickjs::String<'_>) -> Result<Vec<u16>> {
    with_encoded(string, true, |bytes| {
        let sequences = bytes.chunk_by(|_, next| next & 0xC0 == 0x80);
        let unit = |sequence: &[u8]| {
            let lead = sequence[0] & (0x7F >> sequence[0].leading_ones());
            sequence[1..]
                .iter()
                .fold(u16::from(lead), |unit, byte| unit << 6 | u16::from(byte & 0x3F))
        };
        sequences.map(unit).collect()
    })
}
