//! The user who runs the command: their name, and the folder for their files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn user() -> Option<String> {
    std::env::var(if cfg!(windows) { "USERNAME" } else { "USER" }).ok()
}

pub fn state_folder() -> Result<PathBuf> {
    Ok(dirs::state_dir()
        .or_else(dirs::data_local_dir)
        .context("there is no state folder")?
        .join("fuelcell"))
}

/// Makes a folder that only the user can open, or closes one that exists to other users.
pub fn make_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut folders = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)?;
    #[cfg(unix)]
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}
