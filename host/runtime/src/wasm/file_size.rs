//! The limit that `ulimit -f` puts on a file. The system kills a process that writes past it.

use std::io;

/// Fails if this process may not write a file of `len` bytes.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(super) fn check(len: u64) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < len) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
    }
    Ok(())
}
