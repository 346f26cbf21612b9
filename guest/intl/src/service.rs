//! What the `Intl` classes share: the constructor, the prototype and the link to their Rust state.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use fuelcell_realm::define;
use rquickjs::atom::PredefinedAtom;
use rquickjs::class::{JsClass, Readable, Trace, Tracer};
use rquickjs::function::{Constructor, This};
use rquickjs::object::{Accessor, Property};
use rquickjs::{Class, Ctx, Function, JsLifetime, Object, Value};

use crate::call::{Call, define_method, function};
use crate::error::{Error, Result};
use crate::locale::{self, Locale};
use crate::options::{Options, Resolved};

pub(crate) type Method<S> = for<'js> fn(&S, &Call<'_, 'js>) -> Result<Value<'js>>;

/// An `Intl` class, such as `NumberFormat`.
pub(crate) trait Service: Sized + 'static {
    const NAME: &str;
    const METHODS: &[(&str, Method<Self>)];
    /// A method that keeps its object when passed on alone, as in `names.sort(collator.compare)`.
    const BOUND: Option<(&str, Method<Self>)> = None;

    fn supports(_: Locale) -> bool {
        true
    }

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self>;

    /// Lists the result of `resolvedOptions()`, in the order that ECMA-402 gives.
    fn resolve(&self, resolved: &mut Resolved);

    /// Reads the `locales` argument at `index`, and the `options` after it.
    fn from_arguments(call: &Call<'_, '_>, index: usize) -> Result<Self> {
        let locale = Locale::from_js(call.arg(index))?.require(Self::NAME, Self::supports)?;
        Self::new(locale, &Options::from_js(call.arg(index + 1))?)
    }
}

/// Adds the class `S` to `intl`.
pub(crate) fn install<S: Service>(intl: &Object<'_>) -> rquickjs::Result<()> {
    let ctx = intl.ctx();
    let prototype = Object::new(ctx.clone())?;
    set_tag(&prototype, &format!("Intl.{}", S::NAME))?;
    for &(name, method) in S::METHODS {
        define_method(&prototype, name, move |call| method(&*state(call)?, call))?;
    }
    define_method(&prototype, "resolvedOptions", |call| {
        let mut resolved = Resolved::default();
        state::<S>(call)?.resolve(&mut resolved);
        resolved.into_js(call.ctx())
    })?;
    if let Some((name, method)) = S::BOUND {
        prototype.prop(name, Accessor::from(move |this| bind(this, method)).configurable())?;
    }

    let constructor = function(ctx, S::NAME, |call| {
        let instance =
            Instance { state: Rc::new(S::from_arguments(call, 0)?), bound: OnceCell::new() };
        let prototype = call.new_target().get::<Object>()?.get("prototype")?;
        Ok(Class::instance_proto(instance, prototype)?.into_value())
    })?
    .with_constructor(true);
    define_method(&constructor, "supportedLocalesOf", |call| {
        call.reply(locale::supported_among(call.arg(0), S::supports)?)
    })?;
    constructor.prop("prototype", Property::from(prototype.clone()))?;
    define(&prototype, "constructor", constructor.clone())?;
    define(intl, S::NAME, constructor)
}

pub(crate) fn set_tag(object: &Object<'_>, tag: &str) -> rquickjs::Result<()> {
    object.prop(PredefinedAtom::SymbolToStringTag, Property::from(tag).configurable())
}

fn state<S: Service>(call: &Call<'_, '_>) -> Result<Rc<S>> {
    Ok(instance(&call.this())?.1)
}

fn instance<'js, S: Service>(this: &Value<'js>) -> Result<(Class<'js, Instance<'js>>, Rc<S>)> {
    let found = this.as_object().and_then(Class::<Instance>::from_object).and_then(|instance| {
        let state = instance.borrow().state.clone().downcast().ok()?;
        Some((instance, state))
    });
    found.ok_or_else(|| Error::Type(format!("this method must be called on an Intl.{}", S::NAME)))
}

fn bind<'js, S: Service>(
    this: This<Value<'js>>,
    method: Method<S>,
) -> rquickjs::Result<Function<'js>> {
    let (instance, state) = instance::<S>(&this).map_err(|error| error.throw(this.ctx()))?;
    let instance = instance.borrow();
    if let Some(bound) = instance.bound.get() {
        return Ok(bound.clone());
    }
    let bound = function(this.ctx(), "", move |call| method(&state, call))?;
    Ok(instance.bound.get_or_init(|| bound).clone())
}

/// An object of any `Intl` class.
struct Instance<'js> {
    state: Rc<dyn Any>,
    bound: OnceCell<Function<'js>>,
}

#[expect(unsafe_code, reason = "rquickjs asks it of a class")]
// SAFETY: `Changed` is this same type with only its `'js` lifetime replaced.
unsafe impl<'js> JsLifetime<'js> for Instance<'js> {
    type Changed<'to> = Instance<'to>;
}

impl<'js> Trace<'js> for Instance<'js> {
    fn trace<'a>(&self, tracer: Tracer<'a, 'js>) {
        if let Some(bound) = self.bound.get() {
            bound.as_value().trace(tracer);
        }
    }
}

impl<'js> JsClass<'js> for Instance<'js> {
    const NAME: &'static str = "Intl";
    type Mutable = Readable;

    fn constructor(_: &Ctx<'js>) -> rquickjs::Result<Option<Constructor<'js>>> {
        Ok(None)
    }
}
