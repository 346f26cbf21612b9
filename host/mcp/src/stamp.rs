//! Tells that a file has changed, without reading it.

use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stamp {
    modified: SystemTime,
    bytes: u64,
    /// The inode shows a replacement that has the old time and size.
    #[cfg(unix)]
    inode: u64,
}

impl Stamp {
    /// The stamp of a file. Gives `None` if it is missing, or is a pipe, which can be read only
    /// once.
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
