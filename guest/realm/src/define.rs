//! Properties that behave as the built-in ones do: writable, configurable and not enumerable.

use rquickjs::function::IntoJsFunc;
use rquickjs::object::Property;
use rquickjs::{Function, IntoJs, Object, Result};

pub fn define<'js>(object: &Object<'js>, name: &str, value: impl IntoJs<'js>) -> Result<()> {
    object.prop(name, Property::from(value).writable().configurable())
}

pub fn define_function<'js, P>(
    object: &Object<'js>,
    name: &str,
    function: impl IntoJsFunc<'js, P> + 'js,
) -> Result<()> {
    define(object, name, Function::new(object.ctx().clone(), function)?.with_name(name)?)
}
