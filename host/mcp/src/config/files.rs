//! Reads the files of a configuration, and tells when one of them has changed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::ConfigError;
use crate::stamp::Stamp;

pub(super) const MAX_FILE_BYTES: u64 = 256 << 20;

/// The stamp of each file when it was first read. A missing file is listed too, since it may yet
/// appear.
#[derive(Clone, Default)]
pub(super) struct Files(BTreeMap<PathBuf, Option<Stamp>>);

impl Files {
    pub fn read(&mut self, path: &Path) -> Result<String, ConfigError> {
        // The stamp comes first, so that a write during the read counts as a change.
        self.0.entry(path.into()).or_insert_with(|| Stamp::of(path));
        let mut file = File::open(path)?.take(MAX_FILE_BYTES + 1);
        let text = io::read_to_string(&mut file);
        if file.limit() == 0 {
            return Err(ConfigError::TooLarge);
        }
        Ok(text?.trim_start_matches('\u{feff}').into())
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }
}
