//! Wakes a Python thread without the GIL, so that Rust's threads never enter the interpreter.

#[cfg(unix)]
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::{fd::AsRawFd, unix::net::UnixStream};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// A notification that a thread waits for, or else that an event loop sees on a socket.
#[derive(Default)]
pub struct Notifier {
    is_notified: Mutex<bool>,
    changed: Condvar,
    /// The socket's writing end and its reading end.
    #[cfg(unix)]
    sockets: std::sync::OnceLock<(UnixStream, UnixStream)>,
}

impl Notifier {
    pub fn notify(&self) {
        #[cfg(unix)]
        if let Some((writer, _)) = self.sockets.get() {
            // A socket that is full has a notification already.
            _ = (&*writer).write(&[0]);
            return;
        }
        *self.is_notified.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.changed.notify_one();
    }

    /// Whether a notification came before the time was up.
    pub fn wait(&self, timeout: Duration) -> bool {
        let is_notified = self.is_notified.lock().unwrap_or_else(PoisonError::into_inner);
        let waited =
            self.changed.wait_timeout_while(is_notified, timeout, |is_notified| !*is_notified);
        std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).0)
    }

    /// From now on, a notification makes this descriptor readable until [`clear`](Self::clear).
    #[cfg(unix)]
    pub fn descriptor(&self) -> io::Result<i32> {
        let (writer, reader) = UnixStream::pair()?;
        writer.set_nonblocking(true)?;
        reader.set_nonblocking(true)?;
        Ok(self.sockets.get_or_init(|| (writer, reader)).1.as_raw_fd())
    }

    pub fn clear(&self) {
        #[cfg(unix)]
        if let Some((_, reader)) = self.sockets.get() {
            _ = (&*reader).read(&mut [0; 1024]);
        }
    }
}
