//! Rust functions that scripts can call, and the coercions of their arguments.

use fuelcell_realm::{define, well_formed};
use rquickjs::function::{IntoJsFunc, ParamRequirement, Params, This};
use rquickjs::object::Accessor;
use rquickjs::{CString, Coerced, Ctx, Function, IntoJs, Object, Value};

use crate::error::{Result, bail};

/// The receiver and arguments of one call.
pub(crate) struct Call<'a, 'js>(Params<'a, 'js>);

impl<'js> Call<'_, 'js> {
    pub(crate) fn ctx(&self) -> &Ctx<'js> {
        self.0.ctx()
    }

    pub(crate) fn this(&self) -> Value<'js> {
        self.0.this()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn arg(&self, index: usize) -> Value<'js> {
        self.0.arg(index).unwrap_or_else(|| Value::new_undefined(self.ctx().clone()))
    }

    /// The two arguments of a method for ranges.
    pub(crate) fn range_ends<T>(&self, read: fn(Value<'js>) -> Result<T>) -> Result<[T; 2]> {
        if self.arg(0).is_undefined() || self.arg(1).is_undefined() {
            bail!(Type, "a range needs a start and an end");
        }
        Ok([read(self.arg(0))?, read(self.arg(1))?])
    }

    /// The function whose `prototype` a new object takes: a subclass, or else the one called.
    pub(crate) fn new_target(&self) -> Value<'js> {
        // rquickjs does not tell `new` from a plain call, but under `new` the receiver is the
        // target.
        Some(self.this()).filter(Value::is_function).unwrap_or_else(|| self.0.function())
    }

    /// Calls another method of the same receiver.
    pub(crate) fn forward(&self, method: &Function<'js>) -> Result<Value<'js>> {
        Ok(method.call((This(self.this()),))?)
    }

    pub(crate) fn reply(&self, value: impl IntoJs<'js>) -> Result<Value<'js>> {
        Ok(value.into_js(self.ctx())?)
    }
}

type Body<'js> = Box<dyn Fn(&Call<'_, 'js>) -> Result<Value<'js>> + 'js>;

/// Boxing gives all our functions one type, so rquickjs's glue is compiled once.
struct Native<'js>(Body<'js>);

impl<'js> IntoJsFunc<'js, ()> for Native<'js> {
    fn param_requirements() -> ParamRequirement {
        ParamRequirement::any()
    }

    fn call<'a>(&self, params: Params<'a, 'js>) -> rquickjs::Result<Value<'js>> {
        let call = Call(params);
        self.0(&call).map_err(|error| error.throw(call.ctx()))
    }
}

pub(crate) fn function<'js>(
    ctx: &Ctx<'js>,
    name: &str,
    body: impl Fn(&Call<'_, 'js>) -> Result<Value<'js>> + 'js,
) -> rquickjs::Result<Function<'js>> {
    Function::new(ctx.clone(), Native(Box::new(body)))?.with_name(name)
}

pub(crate) fn define_method<'js>(
    object: &Object<'js>,
    name: &str,
    body: impl Fn(&Call<'_, 'js>) -> Result<Value<'js>> + 'js,
) -> rquickjs::Result<()> {
    define(object, name, function(object.ctx(), name, body)?)
}

pub(crate) fn define_getter<'js>(
    object: &Object<'js>,
    name: &str,
    body: impl Fn(&Call<'_, 'js>) -> Result<Value<'js>> + 'js,
) -> rquickjs::Result<()> {
    object.prop(name, Accessor::new_get(Native(Box::new(body))).configurable())
}

/// Sets a property, unless the value is undefined.
pub(crate) fn put<'js>(object: &Object<'js>, name: &str, value: impl IntoJs<'js>) -> Result<()> {
    let value = value.into_js(object.ctx())?;
    if value.is_undefined() { Ok(()) } else { Ok(object.set(name, value)?) }
}

/// `String(value)`, except that a symbol is a `TypeError`.
pub(crate) fn to_string(value: Value<'_>) -> rquickjs::Result<rquickjs::String<'_>> {
    value.try_into_string().or_else(|other| Ok(other.get::<Coerced<_>>()?.0))
}

/// The text as bytes, which are UTF-8 but for lone surrogates. ASCII is not copied.
pub(crate) fn to_bytes(value: Value<'_>) -> Result<CString<'_>> {
    Ok(to_string(value)?.to_cstring()?)
}

pub(crate) fn to_text(value: Value<'_>) -> Result<String> {
    Ok(well_formed(&to_string(value)?)?)
}

/// `Number(value)`, except that a BigInt is a `TypeError`.
pub(crate) fn to_number(value: Value<'_>) -> Result<f64> {
    Ok(value.get::<Coerced<f64>>()?.0)
}
