//! The built-ins as they were before the script ran, and the engine's own idea of what an object is.
//! A script can change neither.

use rquickjs::{Ctx, Error, FromJs, Function, Object, Result, Value, function::IntoArgs};

use crate::{engine, prelude};

pub(crate) struct Intrinsics<'js> {
    built_ins: Object<'js>,
    /// Indexed by class id.
    kinds: Vec<Kind>,
}

macro_rules! kinds {
    ($($kind:ident)*) => {
        /// What an object is inside, whatever its prototype says.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Kind { $($kind,)* Other }

        const SAMPLED: &[(&str, Kind)] = &[$((stringify!($kind), Kind::$kind)),*];
    };
}

kinds! {
    Arguments Array ArrayBuffer AsyncFunction AsyncGeneratorFunction BigInt Boolean DataView Date DomException Error
    GeneratorFunction Map MapIterator NativeFunction Number Plain Promise Proxy RegExp Set SetIterator String Symbol
    TypedArray WeakCollection
}

impl Kind {
    pub(crate) fn of(value: &Value<'_>) -> Self {
        let intrinsics = value.ctx().userdata::<Intrinsics>();
        intrinsics
            .and_then(|known| known.kinds.get(engine::class_id(value)).copied())
            .unwrap_or(Self::Other)
    }

    pub(crate) fn name(self) -> &'static str {
        SAMPLED.get(self as usize).map_or("Other", |&(name, _)| name)
    }
}

/// Class ids are private to the engine, so they are learnt from samples.
pub(crate) fn capture(ctx: &Ctx<'_>) -> Result<()> {
    let captured = prelude::run(ctx, "intrinsics", include_str!("intrinsics.js"), None)?;
    let samples: Object = captured.get("samples")?;
    let mut kinds = Vec::new();
    for &(name, kind) in SAMPLED {
        for id in samples.get::<_, Vec<Value>>(name)?.iter().map(engine::class_id) {
            kinds.resize(kinds.len().max(id + 1), Kind::Other);
            kinds[id] = kind;
        }
    }
    ctx.store_userdata(Intrinsics { built_ins: captured.get("builtIns")?, kinds })
        .map_err(|_| Error::Unknown)?;
    Ok(())
}

/// One of the `builtIns` of intrinsics.js.
pub(crate) fn get<'js, T: FromJs<'js>>(ctx: &Ctx<'js>, name: &str) -> Result<T> {
    ctx.userdata::<Intrinsics>().ok_or(Error::Unknown)?.built_ins.get(name)
}

/// Calls one of the `builtIns` of intrinsics.js.
pub(crate) fn call<'js, T: FromJs<'js>>(
    ctx: &Ctx<'js>,
    name: &str,
    args: impl IntoArgs<'js>,
) -> Result<T> {
    get::<Function>(ctx, name)?.call(args)
}

/// Calls one of the `builtIns` of intrinsics.js on a value.
pub(crate) fn apply<'js, T: FromJs<'js>>(name: &str, value: &Value<'js>) -> Result<T> {
    call(value.ctx(), name, (value,))
}

/// `String(value)`, made well-formed.
pub(crate) fn text(value: &Value<'_>) -> Result<String> {
    match value.as_string() {
        Some(string) => engine::well_formed(string),
        None => engine::well_formed(&apply("String", value)?),
    }
}

/// The primitive inside a wrapper such as `new Number(1)`, with the name of its type.
pub(crate) fn unbox<'js>(
    object: &Object<'js>,
    kind: Kind,
) -> Result<Option<(&'static str, Value<'js>)>> {
    let (name, read) = match kind {
        Kind::BigInt => ("BigInt", "bigIntValue"),
        Kind::Boolean => ("Boolean", "booleanValue"),
        Kind::Number => ("Number", "numberValue"),
        Kind::String => ("String", "stringValue"),
        Kind::Symbol => ("Symbol", "symbolValue"),
        _ => return Ok(None),
    };
    Ok(Some((name, apply(read, object)?)))
}

/// Walks a Map or a Set as pairs of key and value. In a Set the two are the same.
pub(crate) struct Entries<'js> {
    pub iterator: Object<'js>,
    next: Function<'js>,
}

impl<'js> Entries<'js> {
    pub(crate) fn of(collection: &Value<'js>) -> Result<Self> {
        let (entries, next) = if Kind::of(collection) == Kind::Map {
            ("mapEntries", "mapNext")
        } else {
            ("setEntries", "setNext")
        };
        Ok(Self { iterator: apply(entries, collection)?, next: get(collection.ctx(), next)? })
    }

    fn step(&self) -> Result<Option<[Value<'js>; 2]>> {
        let pair: Option<Object> =
            self.next.call::<_, Object>((self.iterator.clone(),))?.get("value")?;
        pair.map(|pair| Ok([pair.get(0)?, pair.get(1)?])).transpose()
    }
}

impl<'js> Iterator for Entries<'js> {
    type Item = Result<[Value<'js>; 2]>;

    fn next(&mut self) -> Option<Self::Item> {
        self.step().transpose()
    }
}

/// What an iterator over a Map or a Set has yet to give, found without moving it.
pub(crate) struct Remaining<'js> {
    pub entries: Vec<[Value<'js>; 2]>,
    /// The half of each entry that the iterator gives, or nothing if it gives both.
    pub half: Option<usize>,
}

impl<'js> Remaining<'js> {
    pub(crate) fn of(iterator: &Object<'js>) -> Result<Self> {
        let cursor = engine::cursor(iterator).ok_or(Error::Unknown)?;
        let half = Some(cursor.yields as usize).filter(|&half| half < 2);
        if cursor.collection.is_undefined() {
            return Ok(Self { entries: Vec::new(), half });
        }
        let mut twin = Entries::of(&cursor.collection)?;
        while engine::cursor(&twin.iterator).is_some_and(|at| at.position != cursor.position)
            && twin.step()?.is_some()
        {}
        Ok(Self { entries: twin.by_ref().collect::<Result<_>>()?, half })
    }
}
