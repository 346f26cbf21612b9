//! The Encoding Standard's decoders, for `TextDecoder`.

use encoding_rs::{CoderResult, Decoder, Encoding};
use rquickjs::function::{Func, MutFn};
use rquickjs::{Ctx, Object, Result};

use super::{Bytes, Text};

/// Gives the `Decoder` of native.d.ts, or nothing for an unknown label.
pub(super) fn new<'js>(
    ctx: Ctx<'js>,
    label: Text,
    is_fatal: bool,
    keeps_bom: bool,
) -> Result<Option<Object<'js>>> {
    let Some(encoding) = Encoding::for_label_no_replacement(label.0.as_bytes()) else {
        return Ok(None);
    };
    let fresh = move || match keeps_bom {
        true => encoding.new_decoder_without_bom_handling(),
        false => encoding.new_decoder_with_bom_removal(),
    };
    let mut decoder = fresh();
    let decode = move |bytes: Bytes<'js>, is_last: bool| {
        let text = decode(&mut decoder, bytes.get(), is_last, is_fatal);
        // A decoder that has had its last chunk panics at another.
        if is_last || text.is_none() {
            decoder = fresh();
        }
        text
    };
    let object = Object::new(ctx)?;
    object.set("encoding", encoding.name().to_ascii_lowercase())?;
    object.set("decode", Func::from(MutFn::from(decode)))?;
    Ok(Some(object))
}

fn decode(decoder: &mut Decoder, bytes: &[u8], is_last: bool, is_fatal: bool) -> Option<String> {
    let (mut text, mut rest) = (String::new(), bytes);
    loop {
        // Room for the worst case would be three times what most text needs.
        text.reserve(rest.len() + 16);
        let (result, read, is_malformed) = decoder.decode_to_string(rest, &mut text, is_last);
        rest = &rest[read..];
        match result {
            _ if is_malformed && is_fatal => return None,
            CoderResult::InputEmpty => return Some(text),
            CoderResult::OutputFull => {}
        }
    }
}
