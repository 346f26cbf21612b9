//! The walk behind `structuredClone`. It keeps a list of work instead of recursing, so any depth
//! will do.

use fuelcell_realm::{Entries, Kind, define, engine, intrinsics};
use rquickjs::atom::PredefinedAtom;
use rquickjs::object::Property;
use rquickjs::{Array, Atom, Function, Object, Result, Value};
use rustc_hash::FxHashMap;

/// `shallow_copy` is that of clone.js, and deals with whatever is not a plain object or an array.
pub(super) fn clone_graph<'js>(
    root: Value<'js>,
    shallow_copy: Function<'js>,
) -> Result<Value<'js>> {
    let plain_prototype = engine::prototype(&Object::new(root.ctx().clone())?)?;
    let mut cloner = Cloner {
        shallow_copy,
        plain_prototype,
        copies: FxHashMap::default(),
        unfilled: Vec::new(),
    };
    let copy = cloner.copy(root)?;
    while let Some((source, copy)) = cloner.unfilled.pop() {
        cloner.fill(&source, &copy)?;
    }
    Ok(copy)
}

struct Cloner<'js> {
    shallow_copy: Function<'js>,
    plain_prototype: Option<Object<'js>>,
    /// Keyed by address, which a script does not choose.
    copies: FxHashMap<Object<'js>, Object<'js>>,
    /// Objects, each with a copy that is still empty.
    unfilled: Vec<(Object<'js>, Object<'js>)>,
}

impl<'js> Cloner<'js> {
    fn copy(&mut self, value: Value<'js>) -> Result<Value<'js>> {
        let Some(source) = value.as_object() else {
            return if value.is_symbol() {
                self.shallow_copy.call((value, Kind::Other.name()))
            } else {
                Ok(value)
            };
        };
        if let Some(copy) = self.copies.get(source) {
            return Ok(copy.clone().into_value());
        }
        let ctx = source.ctx().clone();
        let copy = match Kind::of(source) {
            Kind::Array => Array::new(ctx)?.into_object(),
            Kind::Plain if engine::prototype(source)? == self.plain_prototype => Object::new(ctx)?,
            kind @ (Kind::TypedArray | Kind::DataView) => {
                // Views of one buffer share its copy.
                let buffer = Some(source.get::<_, Value>("buffer")?)
                    .filter(|it| Kind::of(it) == Kind::ArrayBuffer);
                let buffer = buffer.map(|buffer| self.copy(buffer)).transpose()?;
                self.shallow_copy.call((source.clone(), kind.name(), buffer))?
            }
            kind => self.shallow_copy.call((source.clone(), kind.name()))?,
        };
        self.copies.insert(source.clone(), copy.clone());
        self.unfilled.push((source.clone(), copy.clone()));
        Ok(copy.into_value())
    }

    fn fill(&mut self, source: &Object<'js>, copy: &Object<'js>) -> Result<()> {
        match Kind::of(source) {
            kind @ (Kind::Plain | Kind::Array) => {
                for property in source.props::<Atom, Value>() {
                    let (key, value) = property?;
                    copy.prop(
                        key,
                        Property::from(self.copy(value)?).writable().enumerable().configurable(),
                    )?;
                }
                if kind == Kind::Array {
                    copy.set(
                        PredefinedAtom::Length,
                        source.get::<_, Value>(PredefinedAtom::Length)?,
                    )?;
                }
            }
            kind @ (Kind::Map | Kind::Set) => {
                let insert = if kind == Kind::Map { "mapSet" } else { "setAdd" };
                for entry in Entries::of(source)? {
                    let [key, value] = entry?;
                    intrinsics::call::<()>(
                        copy.ctx(),
                        insert,
                        (copy.clone(), self.copy(key)?, self.copy(value)?),
                    )?;
                }
            }
            Kind::Error => {
                if let Some(cause) = engine::own_value(source, "cause")? {
                    define(copy, "cause", self.copy(cause)?)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
