//! Text to bytes and back, for `Buffer` and `TextEncoder`.

use std::borrow::Cow;

use base64::engine::{GeneralPurpose, general_purpose};
use base64::{Engine, alphabet};
use fuelcell_realm::{code_units, well_formed};
use rquickjs::{ArrayBuffer, Ctx, Error, FromJs, Result, Value};

use super::Bytes;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16Le,
    Latin1,
    Ascii,
    Hex,
    Base64,
    Base64Url,
}

impl<'js> FromJs<'js> for Encoding {
    fn from_js(_: &Ctx<'js>, name: Value<'js>) -> Result<Self> {
        Ok(match name.get::<String>()?.as_str() {
            "utf-8" => Self::Utf8,
            "utf-16le" => Self::Utf16Le,
            "latin1" => Self::Latin1,
            "ascii" => Self::Ascii,
            "hex" => Self::Hex,
            "base64" => Self::Base64,
            "base64url" => Self::Base64Url,
            _ => return Err(Error::new_from_js("string", "encoding")),
        })
    }
}

pub(super) fn encode<'js>(
    text: rquickjs::String<'js>,
    encoding: Encoding,
) -> Result<ArrayBuffer<'js>> {
    let bytes: Vec<u8> = match encoding {
        Encoding::Utf8 => well_formed(&text)?.into_bytes(),
        Encoding::Utf16Le => code_units(&text)?.into_iter().flat_map(u16::to_le_bytes).collect(),
        Encoding::Latin1 | Encoding::Ascii => {
            code_units(&text)?.into_iter().map(|unit| unit as u8).collect()
        }
        Encoding::Hex => from_hex(well_formed(&text)?.as_bytes()),
        Encoding::Base64 | Encoding::Base64Url => from_base64(well_formed(&text)?.into_bytes()),
    };
    ArrayBuffer::new_copy(text.ctx().clone(), bytes)
}

/// Malformed input becomes U+FFFD.
pub(super) fn decode<'js>(
    ctx: Ctx<'js>,
    bytes: Bytes<'js>,
    encoding: Encoding,
) -> Result<rquickjs::String<'js>> {
    rquickjs::String::from_str(ctx, &to_text(bytes.get(), encoding))
}

/// The length without an unfinished character at the end, for text that is cut to fit a buffer.
pub(super) fn whole_length(bytes: Bytes<'_>, encoding: Encoding) -> usize {
    let bytes = bytes.get();
    match encoding {
        Encoding::Utf8 => {
            let is_unfinished = |&start: &usize| {
                str::from_utf8(&bytes[start..]).is_err_and(|error| error.error_len().is_none())
            };
            (bytes.len().saturating_sub(3)..bytes.len())
                .rev()
                .find(is_unfinished)
                .unwrap_or(bytes.len())
        }
        Encoding::Utf16Le => {
            let ([whole @ .., [_, 0xD8..=0xDB]] | whole) = bytes.as_chunks().0;
            whole.len() * 2
        }
        _ => bytes.len(),
    }
}

fn to_text(bytes: &[u8], encoding: Encoding) -> Cow<'_, str> {
    match encoding {
        Encoding::Utf8 => String::from_utf8_lossy(bytes),
        Encoding::Utf16Le => encoding_rs::UTF_16LE.decode_without_bom_handling(bytes).0,
        Encoding::Latin1 => bytes.iter().map(|&byte| char::from(byte)).collect(),
        Encoding::Ascii => bytes.iter().map(|byte| char::from(byte & 0x7F)).collect(),
        Encoding::Hex => bytes
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 0xF])
            .filter_map(|digit| char::from_digit(digit.into(), 16))
            .collect(),
        Encoding::Base64 => general_purpose::STANDARD.encode(bytes).into(),
        Encoding::Base64Url => general_purpose::URL_SAFE_NO_PAD.encode(bytes).into(),
    }
}

/// As in Node, the text ends at the first pair that is not hexadecimal.
fn from_hex(text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    text.as_chunks()
        .0
        .iter()
        .map_while(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8))
        .collect()
}

/// As in Node, either alphabet will do, other characters are skipped, and the text ends at the
/// first `=`.
fn from_base64(mut text: Vec<u8>) -> Vec<u8> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &alphabet::STANDARD,
        general_purpose::NO_PAD.with_decode_allow_trailing_bits(true),
    );

    text.truncate(memchr::memchr(b'=', &text).unwrap_or(text.len()));
    text.retain_mut(|byte| {
        *byte = match *byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        };
        byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
    });
    // One digit is too little for a byte.
    if text.len() % 4 == 1 {
        text.pop();
    }
    LENIENT.decode(text).unwrap_or_default()
}
