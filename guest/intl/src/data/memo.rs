//! Keeps what is costly to make, since `toLocaleString` asks for a formatter at every call.

use std::cell::RefCell;
use std::convert::Infallible;
use std::thread::LocalKey;

/// Enough for a loop over every time zone. A memo that is full starts again.
const CAPACITY: usize = 512;

/// Keys and their values, sorted by key.
pub(crate) struct Memo<K: 'static, V: 'static>(pub(crate) &'static LocalKey<RefCell<Vec<(K, V)>>>);

/// Gives the [`Memo`] that belongs to this place in the code.
macro_rules! memo {
    ($key:ty, $value:ty) => {{
        use std::cell::RefCell;
        thread_local!(static KNOWN: RefCell<Vec<($key, $value)>> = const { RefCell::new(Vec::new()) });
        $crate::data::Memo(&KNOWN)
    }};
}

pub(crate) use memo;

impl<K: Ord + Clone, V: Clone> Memo<K, V> {
    pub(crate) fn get(self, key: &K, make: impl FnOnce() -> V) -> V {
        let Ok(value) = self.try_get(key, || Ok::<_, Infallible>(make()));
        value
    }

    /// A key that fails is not kept.
    pub(crate) fn try_get<E>(self, key: &K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let place = |known: &[(K, V)]| known.binary_search_by(|entry| entry.0.cmp(key));
        let found = self.0.with_borrow(|known| place(known).map(|at| known[at].1.clone()));
        if let Ok(value) = found {
            return Ok(value);
        }
        let value = make()?;
        self.0.with_borrow_mut(|known| {
            if known.len() == CAPACITY {
                known.clear();
            }
            let (Ok(at) | Err(at)) = place(known);
            known.insert(at, (key.clone(), value.clone()));
        });
        Ok(value)
    }
}
