//! The engine's own idea of what an object is.

use std::cell::Cell;

use rquickjs::{Object, Result, Value};

use crate::engine;

macro_rules! kinds {
    ($($kind:ident)*) => {
        /// What an object is inside, whatever its prototype says.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Kind { $($kind,)* Other }

        const SAMPLED: &[(&str, Kind)] = &[$((stringify!($kind), Kind::$kind)),*];
    };
}

kinds! {
    Arguments Array ArrayBuffer AsyncFunction AsyncGeneratorFunction BigInt Boolean DataView Date
    DomException Error GeneratorFunction Map MapIterator NativeFunction Number Plain Promise Proxy
    RegExp Set SetIterator SharedArrayBuffer String Symbol TypedArray WeakCollection
}

thread_local! {
    static BY_CLASS_ID: Cell<&'static [Kind]> = const { Cell::new(&[]) };
}

impl Kind {
    pub fn of(value: &Value<'_>) -> Self {
        Self::of_class(engine::class_id(value))
    }

    #[inline]
    pub fn of_class(id: usize) -> Self {
        BY_CLASS_ID.get().get(id).copied().unwrap_or(Self::Other)
    }

    pub fn name(self) -> &'static str {
        SAMPLED.get(self as usize).map_or("Other", |&(name, _)| name)
    }
}

/// Class ids are private to the engine, so they are learnt from the `samples` of intrinsics.js.
pub(crate) fn learn_class_ids(samples: &Object<'_>) -> Result<()> {
    let mut kinds = Vec::new();
    for &(name, kind) in SAMPLED {
        for id in samples.get::<_, Vec<Value>>(name)?.iter().map(engine::class_id) {
            kinds.resize(kinds.len().max(id + 1), Kind::Other);
            kinds[id] = kind;
        }
    }
    BY_CLASS_ID.set(kinds.leak());
    Ok(())
}
