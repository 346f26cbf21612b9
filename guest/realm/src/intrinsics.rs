//! The built-ins as they were before any script ran.

use rquickjs::function::IntoArgs;
use rquickjs::{Ctx, Error, FromJs, Function, JsLifetime, Object, Result, Value};

use crate::{engine, kind, run_file};

struct BuiltIns<'js>(Object<'js>);

// SAFETY: `Changed` is the same type, and `'js` is its only lifetime.
unsafe impl<'js> JsLifetime<'js> for BuiltIns<'js> {
    type Changed<'to> = BuiltIns<'to>;
}

/// Must run before anything asks for a built-in or a `Kind`. It adds `atob`, `btoa` and `DOMException` first, as the
/// last is one of the kinds.
pub fn capture(ctx: &Ctx<'_>) -> Result<()> {
    engine::add_base64_and_dom_exception(ctx)?;
    let captured = run_file(ctx, "intrinsics", include_str!("intrinsics.js"), None)?;
    kind::learn_class_ids(&captured.get("samples")?)?;
    ctx.store_userdata(BuiltIns(captured.get("builtIns")?))?;
    Ok(())
}

/// One of the `builtIns` of intrinsics.js.
pub fn get<'js, T: FromJs<'js>>(ctx: &Ctx<'js>, name: &str) -> Result<T> {
    ctx.userdata::<BuiltIns>().ok_or(Error::Unknown)?.0.get(name)
}

/// Calls one of the `builtIns` of intrinsics.js.
pub fn call<'js, T: FromJs<'js>>(
    ctx: &Ctx<'js>,
    name: &str,
    args: impl IntoArgs<'js>,
) -> Result<T> {
    get::<Function>(ctx, name)?.call(args)
}

/// Calls one of the `builtIns` of intrinsics.js on a value.
pub fn apply<'js, T: FromJs<'js>>(name: &str, value: &Value<'js>) -> Result<T> {
    call(value.ctx(), name, (value,))
}
