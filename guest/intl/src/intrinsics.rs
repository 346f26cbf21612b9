//! Built-in functions that we rely on, captured before a script can replace them.

use rquickjs::function::This;
use rquickjs::{Ctx, Function, JsLifetime, Object, Value};

use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) enum Intrinsic {
    ArrayFrom,
    ArrayJoin,
    BigIntValue,
    DateNow,
    DateValue,
    LowerCase,
    NumberValue,
    UpperCase,
}

/// The functions, in the order of [`Intrinsic`].
struct Captured<'js>([Function<'js>; 8]);

#[allow(unsafe_code)]
// SAFETY: `Changed` is this same type with only its `'js` lifetime replaced.
unsafe impl<'js> JsLifetime<'js> for Captured<'js> {
    type Changed<'to> = Captured<'to>;
}

pub(crate) fn capture(ctx: &Ctx<'_>) -> rquickjs::Result<()> {
    let class = |name| ctx.globals().get::<_, Object>(name);
    let captured = Captured([
        class("Array")?.get("from")?,
        prototype(ctx, "Array")?.get("join")?,
        prototype(ctx, "BigInt")?.get("valueOf")?,
        class("Date")?.get("now")?,
        prototype(ctx, "Date")?.get("valueOf")?,
        prototype(ctx, "String")?.get("toLowerCase")?,
        prototype(ctx, "Number")?.get("valueOf")?,
        prototype(ctx, "String")?.get("toUpperCase")?,
    ]);
    ctx.store_userdata(captured)?;
    Ok(())
}

/// The prototype of a global class.
pub(crate) fn prototype<'js>(ctx: &Ctx<'js>, class: &str) -> rquickjs::Result<Object<'js>> {
    ctx.globals().get::<_, Object>(class)?.get("prototype")
}

impl Intrinsic {
    pub(crate) fn function<'js>(self, ctx: &Ctx<'js>) -> Function<'js> {
        let captured = ctx.userdata::<Captured>().expect("`install` captures the intrinsics first");
        captured.0[self as usize].clone()
    }

    /// Calls the function as a method of `this`.
    pub(crate) fn call_on(self, this: Value<'_>) -> Result<Value<'_>> {
        Ok(self.function(this.ctx()).call((This(this),))?)
    }
}
