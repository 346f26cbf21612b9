//! The file of `--state`: one JSON object.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fuelcell::{State, Writes};

use crate::{input, terminal};

pub struct StateFile {
    /// The file's path with links resolved, so that replacing the file keeps them.
    path: PathBuf,
    folder: PathBuf,
    /// Whether a key that another run has changed is newer than this run's value.
    is_late: bool,
}

impl StateFile {
    /// Names the file. It fails now, and not after the run, if there is no folder for it.
    pub fn at(path: &Path) -> Result<Self> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path).to_owned();
        ensure!(folder.is_dir(), "cannot keep the state in {}: no such folder", path.display());
        Ok(Self { path, folder, is_late: false })
    }

    /// Marks the run as one that had ended before this command, and may have saved its writes then.
    pub fn late(self, is_late: bool) -> Self {
        Self { is_late, ..self }
    }

    /// Reads the state. A file that is missing or empty holds no keys.
    pub fn read(&self) -> Result<State> {
        match fs::metadata(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(State::new()),
            _ => Ok(input::read_json_or_blank(&self.path)?.unwrap_or_default()),
        }
    }

    /// Applies a run's writes to the file as it is now, so that what other runs have stored since
    /// this one read `before` is kept.
    pub fn update(&self, before: &State, writes: &Writes) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let updated = self.replace(before, writes);
        updated.with_context(|| format!("cannot save the state to {}", self.path.display()))
    }

    fn replace(&self, before: &State, writes: &Writes) -> Result<()> {
        // The folder holds the lock, because the file is about to be replaced.
        let folder = cfg!(unix).then(|| File::open(&self.folder)).transpose()?;
        folder.iter().try_for_each(File::lock)?;
        let mut state = self.read()?;
        let changed = |(key, ours): &(&str, _)| ![before.get(key), *ours].contains(&state.get(key));
        let theirs: Vec<_> =
            writes.iter().filter(changed).map(|(key, _)| (key, state.get(key).cloned())).collect();
        state.apply(writes);
        for (key, value) in theirs {
            let fate = if self.is_late { "keeps that change" } else { "now has this run's value" };
            terminal::note(format_args!(
                "warning: the key {key:?} changed since this run read it, and {fate}"
            ));
            if self.is_late {
                state.set(key, value);
            }
        }
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all((serde_json::to_string(&state)? + "\n").as_bytes())?;
        if let Ok(old) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        Ok(folder.iter().try_for_each(File::sync_all)?)
    }
}
