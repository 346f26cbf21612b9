//! Tells that a file has changed, without reading it.

use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stamp {
    modified: SystemTime,
    bytes: u64,
    /// Shows a replacement that has the old time and size.
    #[cfg(unix)]
    inode: u64,
}

impl Stamp {
    /// `None` if there is no such file, or if it is a pipe, which can be read only once.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|it| it.is_file())?;
        Some(Self {
            modified: metadata.modified().ok()?,
            bytes: metadata.len(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&metadata),
        })
    }
}
