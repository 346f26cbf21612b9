//! What a forked child must make again, because it has none of its parent's threads.

use std::sync::{Mutex, PoisonError};

use tokio::runtime::{Builder, Handle, Runtime};

use crate::{Result, fork};

/// A value that belongs to the process which made it.
pub struct PerProcess<T>(Mutex<Option<(u32, T)>>);

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Looks at this process's value, which `make` gives on first use.
    pub fn with<R>(&self, make: impl FnOnce() -> Result<T>, look: impl Fn(&T) -> R) -> Result<R> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        disown(&mut slot);
        let (_, value) = match &mut *slot {
            Some(made) => made,
            None => slot.insert((std::process::id(), make()?)),
        };
        Ok(look(value))
    }

    /// This process's value, if it has made one.
    pub fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        self.with(|| Err("none has been made".into()), T::clone).ok()
    }
}

/// Forgets a parent's value. Dropping it would wait for its threads, or stop its children.
fn disown<T>(slot: &mut Option<(u32, T)>) {
    std::mem::forget(slot.take_if(|(owner, _)| *owner != std::process::id()));
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        disown(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
    }
}

/// The threads that serve timers and MCP servers, and take over from a host that must not wait.
pub fn runtime() -> Result<Handle> {
    static RUNTIME: PerProcess<Runtime> = PerProcess::new();
    let start = || {
        let mut builder = Builder::new_multi_thread();
        builder.on_thread_park(fork::worker_rests).on_thread_unpark(fork::worker_goes_on);
        Ok(builder.thread_name("fuelcell").enable_all().build()?)
    };
    RUNTIME.with(start, |runtime| runtime.handle().clone())
}
