//! Rust functions that scripts can call, and the coercions of their arguments.

use rquickjs::function::{IntoJsFunc, ParamRequirement, Params};
use rquickjs::object::Property;
use rquickjs::{CString, Coerced, Ctx, Function, IntoJs, Object, Value};

use crate::error::Result;

/// The receiver and arguments of one call.
pub(crate) struct Call<'a, 'js>(Params<'a, 'js>);

impl<'js> Call<'_, 'js> {
    pub(crate) fn ctx(&self) -> &Ctx<'js> {
        self.0.ctx()
    }

    pub(crate) fn this(&self) -> Value<'js> {
        self.0.this()
    }

    pub(crate) fn arg(&self, index: usize) -> Value<'js> {
        self.0.arg(index).unwrap_or_else(|| Value::new_undefined(self.ctx().clone()))
    }

    /// The function whose `prototype` a new object takes: a subclass, or else the one called.
    pub(crate) fn new_target(&self) -> Value<'js> {
        // rquickjs does not tell `new` from a plain call, but under `new` the receiver is the target.
        Some(self.this()).filter(Value::is_function).unwrap_or_else(|| self.0.function())
    }

    pub(crate) fn reply(&self, value: impl IntoJs<'js>) -> Result<Value<'js>> {
        Ok(value.into_js(self.ctx())?)
    }
}

type Body<'js> = Box<dyn Fn(&Call<'_, 'js>) -> Result<Value<'js>>>;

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
    body: impl Fn(&Call<'_, 'js>) -> Result<Value<'js>> + 'static,
) -> rquickjs::Result<Function<'js>> {
    Function::new(ctx.clone(), Native(Box::new(body)))?.with_name(name)
}

/// Defines a method that, like a built-in one, is not enumerable.
pub(crate) fn define_method<'js>(
    object: &Object<'js>,
    name: &str,
    body: impl Fn(&Call<'_, 'js>) -> Result<Value<'js>> + 'static,
) -> rquickjs::Result<()> {
    let method = function(object.ctx(), name, body)?;
    object.prop(name, Property::from(method).writable().configurable())
}

/// `String(value)` as bytes, which are UTF-8 but for lone surrogates. ASCII is not copied.
pub(crate) fn to_bytes(value: Value<'_>) -> Result<CString<'_>> {
    let string = match value.try_into_string() {
        Ok(string) => string,
        Err(other) => other.get::<Coerced<rquickjs::String>>()?.0,
    };
    Ok(string.to_cstring()?)
}

/// `String(value)`, with replacement characters for lone surrogates.
pub(crate) fn to_text(value: Value<'_>) -> Result<String> {
    Ok(String::from_utf8_lossy(to_bytes(value)?.as_ref()).into_owned())
}

/// `Number(value)`, except that a BigInt is a `TypeError`.
pub(crate) fn to_number(value: &Value<'_>) -> Result<f64> {
    Ok(value.get::<Coerced<f64>>()?.0)
}
