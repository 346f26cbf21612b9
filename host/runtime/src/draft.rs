//! A new file that appears under its name only once it is written.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::TempPath;

/// How the name of a draft starts, where it needs one.
pub(crate) const PREFIX: &str = ".fuelcell";

#[derive(Debug)]
pub(crate) enum Draft {
    /// The kernel removes a file that has no name, however the process ends.
    #[cfg(target_os = "linux")]
    Unnamed,
    Named(TempPath),
}

impl Draft {
    /// Makes a file in `folder` that only its owner can read.
    pub fn create(folder: &Path) -> io::Result<(File, Self)> {
        #[cfg(target_os = "linux")]
        {
            use std::os::unix::fs::OpenOptionsExt;
            let mut options = File::options();
            let unnamed =
                options.write(true).mode(0o600).custom_flags(libc::O_TMPFILE).open(folder);
            // Some file systems have no such files, and some containers have no `/proc`.
            if let Some(file) = unnamed.ok().filter(|file| path_in_proc(file).exists()) {
                return Ok((file, Self::Unnamed));
            }
        }
        let (file, path) =
            tempfile::Builder::new().prefix(PREFIX).tempfile_in(folder)?.into_parts();
        Ok((file, Self::Named(path)))
    }

    /// Gives `file` its name, unless another file has it.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn publish(self, file: &File, path: &Path) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Unnamed => {
                use rustix::fs::{AtFlags, CWD, linkat};
                Ok(linkat(CWD, path_in_proc(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
            }
            Self::Named(draft) => Ok(draft.persist_noclobber(path)?),
        }
    }
}

#[cfg(target_os = "linux")]
fn path_in_proc(file: &File) -> std::path::PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

#[cfg(target_os = "linux")]
#[test]
fn a_draft_is_in_no_folder_until_it_is_published() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let (mut file, draft) = Draft::create(folder.path()).unwrap();
    io::Write::write_all(&mut file, b"first").unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    draft.publish(&file, &path).unwrap();

    let (second, draft) = Draft::create(folder.path()).unwrap();
    assert_eq!(draft.publish(&second, &path).unwrap_err().kind(), io::ErrorKind::AlreadyExists);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "first");
}
