//! The built-ins as they were before any script ran.

use rquickjs::function::IntoArgs;
use rquickjs::{Ctx, Error, FromJs, Function, Object, Result, Value};

use crate::{Kind, engine, kind, run_file};

pub(crate) struct Intrinsics<'js> {
    built_ins: Object<'js>,
    /// Indexed by class id.
    pub kinds: Vec<Kind>,
}

/// Must run before all else in this crate. It adds `atob`, `btoa` and `DOMException` first, as the
/// last is one of the kinds.
pub fn capture(ctx: &Ctx<'_>) -> Result<()> {
    engine::add_base64_and_dom_exception(ctx)?;
    let captured = run_file(ctx, "intrinsics", include_str!("intrinsics.js"), None)?;
    let kinds = kind::by_class_id(&captured.get("samples")?)?;
    ctx.store_userdata(Intrinsics { built_ins: captured.get("builtIns")?, kinds })?;
    Ok(())
}

/// One of the `builtIns` of intrinsics.js.
pub fn get<'js, T: FromJs<'js>>(ctx: &Ctx<'js>, name: &str) -> Result<T> {
    ctx.userdata::<Intrinsics>().ok_or(Error::Unknown)?.built_ins.get(name)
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
