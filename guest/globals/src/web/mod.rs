//! The globals besides `console`. Each is a thin JavaScript class over Rust functions that do the
//! work.

mod bytes;
mod clone;
mod compression;
mod decoder;
mod encoding;
mod hash;
mod url;

use bytes::Bytes;
use fuelcell_realm::{define, intrinsics, run_file, text_of};
use rquickjs::function::Func;
use rquickjs::{ArrayBuffer, Ctx, FromJs, Object, Result, Value};

use crate::{Platform, inspect};

/// Each file may use what those before it define.
const FILES: &[(&str, &str)] = &[
    ("shared", include_str!("shared.js")),
    ("abort", include_str!("abort.js")),
    ("buffer", include_str!("buffer.js")),
    ("readable", include_str!("readable.js")),
    ("writable", include_str!("writable.js")),
    ("transform", include_str!("transform.js")),
    ("encoding", include_str!("encoding.js")),
    ("compression", include_str!("compression.js")),
    ("body", include_str!("body.js")),
    ("subtle", include_str!("subtle.js")),
    ("platform", include_str!("platform.js")),
    ("url", include_str!("url.js")),
    ("clone", include_str!("clone.js")),
];

pub(crate) fn install(ctx: &Ctx<'_>, platform: Platform) -> Result<()> {
    let native = native(ctx, platform)?;
    for (name, source) in FILES {
        for export in run_file(ctx, name, source, Some(&native))?.props::<String, Value>() {
            let (name, value) = export?;
            define(&ctx.globals(), &name, value)?;
        }
    }
    Ok(())
}

/// The object that native.d.ts describes.
fn native<'js>(ctx: &Ctx<'js>, platform: Platform) -> Result<Object<'js>> {
    let random_bytes = move |ctx: Ctx<'js>, count: u32| {
        let mut bytes = vec![0; count as usize];
        (platform.fill_random)(&mut bytes);
        ArrayBuffer::new_copy(ctx, bytes)
    };
    let native = Object::new(ctx.clone())?;
    native.set("customInspect", intrinsics::get::<Value>(ctx, "customInspect")?)?;
    native.set("elapsedMs", Func::from(platform.elapsed_ms))?;
    native.set("startMs", Func::from(platform.start_ms))?;
    native.set("randomBytes", Func::from(random_bytes))?;
    native.set(
        "showBytes",
        Func::from(|bytes: Bytes, limit| inspect::show_bytes(bytes.get(), limit)),
    )?;
    native.set("compareBytes", Func::from(bytes::compare))?;
    native.set("findBytes", Func::from(bytes::find))?;
    native.set("encode", Func::from(encoding::encode))?;
    native.set("decode", Func::from(encoding::decode))?;
    native.set("wholeLength", Func::from(encoding::whole_length))?;
    native.set("decoder", Func::from(decoder::new))?;
    native.set("compressor", Func::from(compression::compressor))?;
    native.set("decompressor", Func::from(compression::decompressor))?;
    native.set("hash", Func::from(hash::hash))?;
    native.set("parseUrl", Func::from(url::parse))?;
    native.set("changeUrl", Func::from(url::change))?;
    native.set("parseQuery", Func::from(url::parse_query))?;
    native.set("serializeQuery", Func::from(url::serialize_query))?;
    native.set("cloneGraph", Func::from(clone::clone_graph))?;
    Ok(native)
}

/// An argument converted to well-formed text.
struct Text(String);

impl<'js> FromJs<'js> for Text {
    fn from_js(_: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        text_of(&value).map(Self)
    }
}
