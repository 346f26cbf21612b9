//! Built-in functions that we rely on, captured before a script can replace them.

use rquickjs::function::This;
use rquickjs::{Atom, Ctx, Function, JsLifetime, Object, Value};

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

/// The options that `localeCompare` reads at every step of a sort. QuickJS would allocate and free
/// each name every time, if nothing kept it interned.
const HOT_NAMES: [&str; 6] =
    ["caseFirst", "collation", "ignorePunctuation", "numeric", "sensitivity", "usage"];

struct Captured<'js> {
    /// In the order of [`Intrinsic`].
    functions: [Function<'js>; 8],
    _hot_names: Vec<Atom<'js>>,
}

#[allow(unsafe_code)]
// SAFETY: `Changed` is this same type with only its `'js` lifetime replaced.
unsafe impl<'js> JsLifetime<'js> for Captured<'js> {
    type Changed<'to> = Captured<'to>;
}

pub(crate) fn capture(ctx: &Ctx<'_>) -> rquickjs::Result<()> {
    let class = |name| ctx.globals().get::<_, Object>(name);
    let functions = [
        class("Array")?.get("from")?,
        prototype(ctx, "Array")?.get("join")?,
        prototype(ctx, "BigInt")?.get("valueOf")?,
        class("Date")?.get("now")?,
        prototype(ctx, "Date")?.get("valueOf")?,
        prototype(ctx, "String")?.get("toLowerCase")?,
        prototype(ctx, "Number")?.get("valueOf")?,
        prototype(ctx, "String")?.get("toUpperCase")?,
    ];
    let hot_names = HOT_NAMES.iter().map(|name| Atom::from_str(ctx.clone(), name));
    ctx.store_userdata(Captured {
        functions,
        _hot_names: hot_names.collect::<rquickjs::Result<_>>()?,
    })?;
    Ok(())
}

/// The prototype of a global class.
pub(crate) fn prototype<'js>(ctx: &Ctx<'js>, class: &str) -> rquickjs::Result<Object<'js>> {
    ctx.globals().get::<_, Object>(class)?.get("prototype")
}

impl Intrinsic {
    pub(crate) fn function<'js>(self, ctx: &Ctx<'js>) -> Function<'js> {
        let captured = ctx.userdata::<Captured>().expect("`install` captures the intrinsics first");
        captured.functions[self as usize].clone()
    }

    /// Calls the function as a method of `this`.
    pub(crate) fn call_on(self, this: Value<'_>) -> Result<Value<'_>> {
        Ok(self.function(this.ctx()).call((This(this),))?)
    }
}
