//! The contents of Maps, Sets and their iterators.

use rquickjs::{Error, Function, Object, Result, Value, qjs};

use crate::intrinsics::{apply, get};
use crate::{Kind, raw_context};

/// Walks a Map or a Set as pairs of key and value. In a Set the two are the same.
pub struct Entries<'js> {
    iterator: Object<'js>,
    next: Function<'js>,
}

impl<'js> Entries<'js> {
    pub fn of(collection: &Value<'js>) -> Result<Self> {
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
pub struct Remaining<'js> {
    pub entries: Vec<[Value<'js>; 2]>,
    /// The half of each entry that the iterator gives, or nothing if it gives both.
    pub half: Option<usize>,
}

impl<'js> Remaining<'js> {
    pub fn of(iterator: &Object<'js>) -> Result<Self> {
        let place = cursor(iterator).ok_or(Error::Unknown)?;
        let half = Some(place.yields as usize).filter(|&half| half < 2);
        if place.collection.is_undefined() {
            return Ok(Self { entries: Vec::new(), half });
        }
        let mut twin = Entries::of(&place.collection)?;
        while cursor(&twin.iterator).is_some_and(|at| at.position != place.position)
            && twin.step()?.is_some()
        {}
        Ok(Self { entries: twin.by_ref().collect::<Result<_>>()?, half })
    }
}

/// Where an iterator over a Map or a Set stands.
struct Cursor<'js> {
    /// Undefined once the iterator is done.
    collection: Value<'js>,
    /// Keys (0), values (1) or entries (2).
    yields: u32,
    /// Identifies the entry last given; 0 before the first.
    position: usize,
}

/// Reads an iterator's state, which no API shows without using the iterator up.
fn cursor<'js>(iterator: &Object<'js>) -> Option<Cursor<'js>> {
    /// `JSMapIteratorData` of quickjs.c.
    #[repr(C)]
    struct State {
        collection: qjs::JSValue,
        yields: u32,
        record: usize,
    }

    if !matches!(Kind::of(iterator), Kind::MapIterator | Kind::SetIterator) {
        return None;
    }
    let ctx = iterator.ctx();
    // SAFETY: The opaque data of these two classes is a `State`, which holds a reference to the
    // collection.
    unsafe {
        let state = qjs::JS_GetAnyOpaque(iterator.as_raw(), &mut 0).cast::<State>().as_ref()?;
        let collection =
            Value::from_raw(ctx.clone(), qjs::JS_DupValue(raw_context(), state.collection));
        Some(Cursor { collection, yields: state.yields, position: state.record })
    }
}
