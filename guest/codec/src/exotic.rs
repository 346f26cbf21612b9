//! Says what each kind of object becomes in JSON.

use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::function::{Constructor, This};
use rquickjs::{Function, Object, Result, Value};

use crate::raw::{Raw, context};

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Plain,
    List,
    Proxy,
    Date,
    Map,
    Set,
    Wrapper(Wrapper),
    Promise,
    /// Keeps its content where JSON cannot see it, as an iterator or a WeakMap does.
    Opaque,
}

/// An object that is written as the simpler value inside it.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    Error,
    Bytes,
    View,
    /// Opened by the kept method at this index.
    Method(usize),
}

/// The engine's classes, and the built-ins that open them. Both are taken before any script runs,
/// so a script that replaces a built-in changes nothing here.
pub struct Exotics {
    classes: Vec<Class>,
    unwrappers: Vec<Function<'static>>,
    map_for_each: Function<'static>,
    set_for_each: Function<'static>,
    view_parts: [Function<'static>; 3],
    uint8_array: Constructor<'static>,
    is_array: Function<'static>,
}

const TYPED_ARRAYS: [&str; 12] = [
    "Int8",
    "Uint8",
    "Uint8Clamped",
    "Int16",
    "Uint16",
    "Int32",
    "Uint32",
    "BigInt64",
    "BigUint64",
    "Float16",
    "Float32",
    "Float64",
];

impl Exotics {
    pub fn new() -> Result<Self> {
        let ctx = context();
        let view_part = |name| {
            ctx.eval(format!("Object.getOwnPropertyDescriptor(DataView.prototype, '{name}').get"))
        };
        let mut exotics = Self {
            classes: Vec::new(),
            unwrappers: Vec::new(),
            map_for_each: ctx.eval("Map.prototype.forEach")?,
            set_for_each: ctx.eval("Set.prototype.forEach")?,
            view_parts: [view_part("buffer")?, view_part("byteOffset")?, view_part("byteLength")?],
            uint8_array: ctx.eval("Uint8Array")?,
            is_array: ctx.eval("Array.isArray")?,
        };
        for (sample, class) in [
            ("({})", Class::Plain),
            ("[]", Class::List),
            ("(function () { return arguments })()", Class::Plain),
            ("new Proxy({}, {})", Class::Proxy),
            ("new Date(0)", Class::Date),
            ("new Error", Class::Wrapper(Wrapper::Error)),
            (
                "typeof DOMException == 'function' ? new DOMException : new Error",
                Class::Wrapper(Wrapper::Error),
            ),
            ("new Map", Class::Map),
            ("new Set", Class::Set),
            ("new ArrayBuffer", Class::Wrapper(Wrapper::Bytes)),
            ("new SharedArrayBuffer", Class::Wrapper(Wrapper::Bytes)),
            ("new DataView(new ArrayBuffer)", Class::Wrapper(Wrapper::View)),
            ("Promise.resolve()", Class::Promise),
        ] {
            exotics.learn(sample, class)?;
        }
        for element in TYPED_ARRAYS {
            exotics.learn(&format!("new {element}Array"), Class::List)?;
        }
        for (sample, method) in [
            ("Object(0)", "valueOf"),
            ("Object('')", "valueOf"),
            ("Object(true)", "valueOf"),
            ("Object(0n)", "valueOf"),
            ("/./", "toString"),
        ] {
            exotics.learn(sample, Class::Wrapper(Wrapper::Method(exotics.unwrappers.len())))?;
            exotics.unwrappers.push(ctx.eval(format!("{sample}.{method}"))?);
        }
        Ok(exotics)
    }

    fn learn(&mut self, sample: &str, class: Class) -> Result<()> {
        let id = Raw::from(&context().eval::<Value, _>(sample)?).class() as usize;
        self.classes.resize(self.classes.len().max(id + 1), Class::Opaque);
        self.classes[id] = class;
        Ok(())
    }

    #[inline]
    pub fn class_of(&self, object: &Raw) -> Class {
        self.classes.get(object.class() as usize).copied().unwrap_or(Class::Opaque)
    }

    pub fn is_array(&self, proxy: &Raw) -> Result<bool> {
        self.is_array.call((proxy.to_value(),))
    }

    pub fn unwrap(&self, object: &Raw, wrapper: Wrapper) -> Result<Raw> {
        let value = object.to_value();
        let simpler: Value = match wrapper {
            Wrapper::Method(index) => self.unwrappers[index].call((This(value),))?,
            Wrapper::Bytes => self.uint8_array.construct((value,))?,
            Wrapper::View => {
                let [buffer, offset, len] =
                    self.view_parts.each_ref().map(|part| part.call::<_, Value>((This(&value),)));
                self.uint8_array.construct((buffer?, offset?, len?))?
            }
            Wrapper::Error => {
                let error = value.get::<Object>()?;
                let plain = Object::new_proto(context(), None)?;
                for key in ["name", "message"] {
                    plain.set(key, error.get::<_, Value>(key)?)?;
                }
                plain.into_value()
            }
        };
        Ok(Raw::from(&simpler))
    }

    /// The keys and values of a Map or a Set.
    pub fn entries(&self, collection: &Raw, class: Class) -> Result<Vec<(Raw, Raw)>> {
        let entries = Rc::new(RefCell::new(Vec::new()));
        let sink = Rc::clone(&entries);
        let collect =
            Function::new(context(), move |value: Value<'static>, key: Value<'static>| {
                sink.borrow_mut().push((Raw::from(&key), Raw::from(&value)));
            })?;
        let for_each = if class == Class::Map { &self.map_for_each } else { &self.set_for_each };
        for_each.call::<_, ()>((This(collection.to_value()), collect))?;
        Ok(entries.take())
    }
}
