//! What the `Intl` classes share: the constructor, the prototype and the link to their Rust state.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use fuelcell_realm::define;
use rquickjs::atom::PredefinedAtom;
use rquickjs::class::{JsClass, Readable, Trace, Tracer};
use rquickjs::function::Constructor;
use rquickjs::object::Property;
use rquickjs::{Ctx, Function, JsLifetime, Object, Value};

use crate::call::{Call, define_getter, define_method, function};
use crate::error::{Error, Result, refuse};
use crate::locale::{self, Locale};
use crate::options::Options;

pub(crate) type Method<S> = for<'js> fn(&S, &Call<'_, 'js>) -> Result<Value<'js>>;

/// The method `formatRangeToParts`.
pub(crate) fn no_range_parts<'js, S>(_: &S, _: &Call<'_, 'js>) -> Result<Value<'js>> {
    refuse!("formatRangeToParts", "use formatRange, or formatToParts on each end")
}

/// A class of `Intl`.
pub(crate) trait Class: Sized + 'static {
    const NAME: &str;
    const METHODS: &[(&str, Method<Self>)];
    const GETTERS: &[(&str, Method<Self>)] = &[];
    /// A method that keeps its object when passed on alone, as in `names.sort(collator.compare)`.
    const BOUND: Option<(&str, Method<Self>)> = None;

    fn construct(call: &Call<'_, '_>) -> Result<Self>;
}

/// A class that takes locales and options, such as `NumberFormat`.
pub(crate) trait Service: Sized + 'static {
    const NAME: &str;
    const METHODS: &[(&str, Method<Self>)];
    const BOUND: Option<(&str, Method<Self>)> = None;
    /// The table of the locales that it has.
    const LOCALES: &str = "locales";

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self>;

    /// Fills in the result of `resolvedOptions()`, in the order that ECMA-402 gives.
    fn resolve(&self, to: &Object<'_>) -> Result<()>;

    /// Reads the `locales` argument at `index`, and the `options` after it.
    fn from_arguments(call: &Call<'_, '_>, index: usize) -> Result<Self> {
        let locale = Locale::from_js(call.arg(index), Self::LOCALES)?;
        Self::new(locale, &Options::from_js(call.arg(index + 1))?)
    }
}

impl<S: Service> Class for S {
    const NAME: &str = <S as Service>::NAME;
    const METHODS: &[(&str, Method<Self>)] = <S as Service>::METHODS;
    const BOUND: Option<(&str, Method<Self>)> = <S as Service>::BOUND;

    fn construct(call: &Call<'_, '_>) -> Result<Self> {
        Self::from_arguments(call, 0)
    }
}

/// Adds the service `S` to `intl`.
pub(crate) fn install<S: Service>(intl: &Object<'_>) -> rquickjs::Result<()> {
    let constructor = install_class::<S>(intl)?;
    define_method(&constructor, "supportedLocalesOf", |call| {
        call.reply(locale::supported_among(call.arg(0), S::LOCALES)?)
    })?;
    define_method(&constructor.get("prototype")?, "resolvedOptions", |call| {
        let resolved = Object::new(call.ctx().clone())?;
        state::<S>(call)?.resolve(&resolved)?;
        call.reply(resolved)
    })
}

/// Adds the class `C` to `intl`, and gives its constructor.
pub(crate) fn install_class<'js, C: Class>(intl: &Object<'js>) -> rquickjs::Result<Function<'js>> {
    let ctx = intl.ctx();
    let prototype = Object::new(ctx.clone())?;
    set_tag(&prototype, &format!("Intl.{}", C::NAME))?;
    for &(name, method) in C::METHODS {
        define_method(&prototype, name, move |call| method(&*state(call)?, call))?;
    }
    for &(name, getter) in C::GETTERS {
        define_getter(&prototype, name, move |call| getter(&*state(call)?, call))?;
    }
    if let Some((name, method)) = C::BOUND {
        define_getter(&prototype, name, move |call| bind(call, method))?;
    }
    let constructor = function(ctx, C::NAME, |call| {
        object(C::construct(call)?, call.new_target().get::<Object>()?.get("prototype")?)
    })?;
    constructor.set_constructor(true);
    constructor.prop("prototype", Property::from(prototype.clone()))?;
    define(&prototype, "constructor", constructor.clone())?;
    define(intl, C::NAME, constructor.clone())?;
    Ok(constructor)
}

fn object<C: Class>(state: C, prototype: Object<'_>) -> Result<Value<'_>> {
    let instance = Instance { state: Rc::new(state), bound: OnceCell::new() };
    Ok(Handle::instance_proto(instance, prototype)?.into_value())
}

/// A new object of the receiver's class.
pub(crate) fn sibling<'js, C: Class>(call: &Call<'_, 'js>, state: C) -> Result<Value<'js>> {
    let prototype = call.this().get::<Object>()?.get_prototype();
    object(state, prototype.ok_or_else(wrong_receiver::<C>)?)
}

pub(crate) fn is<C: Class>(value: &Value<'_>) -> bool {
    Handle::from_value(value).is_ok_and(|instance| instance.borrow().state.is::<C>())
}

pub(crate) fn set_tag(object: &Object<'_>, tag: &str) -> rquickjs::Result<()> {
    object.prop(PredefinedAtom::SymbolToStringTag, Property::from(tag).configurable())
}

fn state<C: Class>(call: &Call<'_, '_>) -> Result<Rc<C>> {
    let instance = Handle::from_value(&call.this()).ok();
    instance
        .and_then(|it| it.borrow().state.clone().downcast().ok())
        .ok_or_else(wrong_receiver::<C>)
}

fn wrong_receiver<C: Class>() -> Error {
    Error::Type(format!("this method must be called on an Intl.{}", C::NAME))
}

fn bind<'js, C: Class>(call: &Call<'_, 'js>, method: Method<C>) -> Result<Value<'js>> {
    let (state, instance) = (state::<C>(call)?, Handle::from_value(&call.this())?);
    let instance = instance.borrow();
    if let Some(bound) = instance.bound.get() {
        return call.reply(bound.clone());
    }
    let bound = function(call.ctx(), "", move |call| method(&state, call))?;
    call.reply(instance.bound.get_or_init(|| bound).clone())
}

type Handle<'js> = rquickjs::Class<'js, Instance<'js>>;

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
