//! Keeps what is costly to make, since `toLocaleString` asks for a formatter at every call.

use std::cell::RefCell;
use std::thread::LocalKey;

const CAPACITY: usize = 64;

pub(crate) struct Memo<K, V>(RefCell<Vec<(K, V)>>);

impl<K: PartialEq, V: Clone> Memo<K, V> {
    pub(crate) const fn new() -> Self {
        Self(RefCell::new(Vec::new()))
    }

    pub(crate) fn get(memo: &'static LocalKey<Self>, key: K, make: impl FnOnce(&K) -> V) -> V {
        memo.with(|Self(known)| {
            if let Some((_, value)) = known.borrow().iter().rfind(|(known, _)| *known == key) {
                return value.clone();
            }
            let value = make(&key);
            let mut known = known.borrow_mut();
            if known.len() == CAPACITY {
                known.remove(0);
            }
            known.push((key, value.clone()));
            value
        })
    }
}
