//! Wakes a Python thread without the GIL, so that Rust's threads never enter the interpreter.

#[cfg(unix)]
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::{fd::AsRawFd, unix::net::UnixStream};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// A thread waits for it, or else an event loop watches its socket.
#[derive(Default)]
pub struct Bell {
    has_rung: Mutex<bool>,
    rings: Condvar,
    /// The ends to write and to read.
    #[cfg(unix)]
    sockets: std::sync::OnceLock<(UnixStream, UnixStream)>,
}

impl Bell {
    pub fn ring(&self) {
        #[cfg(unix)]
        if let Some((writer, _)) = self.sockets.get() {
            // A socket that is full has been rung already.
            _ = (&*writer).write(&[0]);
            return;
        }
        *self.has_rung.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.rings.notify_one();
    }

    /// Whether it rang before the time was up.
    pub fn wait(&self, timeout: Duration) -> bool {
        let has_rung = self.has_rung.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.rings.wait_timeout_while(has_rung, timeout, |has_rung| !*has_rung);
        std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).0)
    }

    /// From now on, a ring makes this descriptor readable until [`hush`](Self::hush).
    #[cfg(unix)]
    pub fn descriptor(&self) -> io::Result<i32> {
        let (writer, reader) = UnixStream::pair()?;
        writer.set_nonblocking(true)?;
        reader.set_nonblocking(true)?;
        Ok(self.sockets.get_or_init(|| (writer, reader)).1.as_raw_fd())
    }

    pub fn hush(&self) {
        #[cfg(unix)]
        if let Some((_, reader)) = self.sockets.get() {
            _ = (&*reader).read(&mut [0; 1024]);
        }
    }
}
