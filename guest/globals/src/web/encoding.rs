//! Text to bytes and back, for `Buffer`, `TextEncoder` and `TextDecoder`.

use std::borrow::Cow;

use base64::engine::{GeneralPurpose, general_purpose};
use base64::{Engine, alphabet};
use fuelcell_realm::{code_units, well_formed};
use rquickjs::{ArrayBuffer, Ctx, Error, FromJs, Result, Value};

use super::Bytes;

/// What the bytes 0x80 to 0x9F mean in windows-1252, which elsewhere is Latin-1.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16Le,
    Latin1,
    Windows1252,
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
            "windows-1252" => Self::Windows1252,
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
        Encoding::Latin1 | Encoding::Windows1252 | Encoding::Ascii => {
            code_units(&text)?.into_iter().map(|unit| unit as u8).collect()
        }
        Encoding::Hex => from_hex(well_formed(&text)?.as_bytes()),
        Encoding::Base64 | Encoding::Base64Url => from_base64(well_formed(&text)?.into_bytes()),
    };
    ArrayBuffer::new_copy(text.ctx().clone(), bytes)
}

/// Malformed input becomes U+FFFD or, if `fatal`, gives nothing.
pub(super) fn decode<'js>(
    ctx: Ctx<'js>,
    bytes: Bytes<'js>,
    encoding: Encoding,
    fatal: bool,
) -> Result<Option<rquickjs::String<'js>>> {
    to_text(bytes.get(), encoding, fatal)
        .map(|text| rquickjs::String::from_str(ctx, &text))
        .transpose()
}

/// The length without an unfinished character at the end, which a stream's next chunk may finish.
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
        Encoding::Utf16Le => whole_utf16_length(bytes),
        _ => bytes.len(),
    }
}

fn whole_utf16_length(bytes: &[u8]) -> usize {
    let ([whole @ .., [_, 0xD8..=0xDB]] | whole) = bytes.as_chunks().0;
    whole.len() * 2
}

fn to_text(bytes: &[u8], encoding: Encoding, fatal: bool) -> Option<Cow<'_, str>> {
    let windows_1252 = |&byte: &u8| {
        WINDOWS_1252.get(usize::from(byte.wrapping_sub(0x80))).map_or(byte.into(), |&c| c)
    };
    Some(match encoding {
        Encoding::Utf8 if fatal => str::from_utf8(bytes).ok()?.into(),
        Encoding::Utf8 => String::from_utf8_lossy(bytes),
        Encoding::Utf16Le => {
            let (whole, unfinished) = bytes.split_at(whole_utf16_length(bytes));
            let mut units: Vec<_> =
                whole.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
            // An unfinished character is one fault, as a lone surrogate is.
            units.extend(unfinished.first().map(|_| 0xD800));
            if fatal { String::from_utf16(&units).ok()? } else { String::from_utf16_lossy(&units) }
                .into()
        }
        Encoding::Latin1 => bytes.iter().map(|&byte| char::from(byte)).collect(),
        Encoding::Windows1252 => bytes.iter().map(windows_1252).collect(),
        Encoding::Ascii => bytes.iter().map(|byte| char::from(byte & 0x7F)).collect(),
        Encoding::Hex => bytes
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 0xF])
            .filter_map(|digit| char::from_digit(digit.into(), 16))
            .collect(),
        Encoding::Base64 => general_purpose::STANDARD.encode(bytes).into(),
        Encoding::Base64Url => general_purpose::URL_SAFE_NO_PAD.encode(bytes).into(),
    })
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
