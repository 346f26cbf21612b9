//! The contents of Maps, Sets and their iterators.

use rquickjs::{Error, Function, Object, Result, Value};

use crate::intrinsics::{apply, get};
use crate::{Kind, engine};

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
