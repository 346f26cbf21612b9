//! Gets the guest's machine code, from a cache on disk if there is one.
//!
//! wasmtime runs whatever machine code it is given. So a cache entry is used only if it belongs to
//! this user, nobody else can write it, and it ends with the checksum of its content and its key.
//! What is checked and run is a private copy, where one can be made, so that changes to the file
//! do not reach this process.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use wasmtime::component::Component;
use wasmtime::{Engine, Result, ensure};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::{file_size, private};
use crate::draft::{self, Draft};

/// Another release may share the folder, so its entry goes only once it is this old.
const STALE_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

/// Machine code that wasmtime compiled, here or in an earlier process of this user.
pub(super) struct Code(Box<dyn AsRef<[u8]> + Send + Sync>);

impl Code {
    /// Loads the code for `engine`, which may allocate instances in another way than its compiler did.
    pub fn copy_into(&self, engine: &Engine) -> Result<Component> {
        // SAFETY: These are wasmtime's own bytes. For a cache entry, the checksum has shown that.
        unsafe { Component::deserialize(engine, &*self.0) }
    }
}

/// Gives the component for `engine`, and the code to make it for another.
pub(super) fn load(
    engine: &Engine,
    wasm: &[u8],
    cache: Option<(&Path, &str)>,
) -> Result<(Component, Code)> {
    let entry = cache.map(|(folder, guest_hash)| {
        let mut hasher = Xxh3::new();
        (guest_hash, wasm.len(), engine.precompile_compatibility_hash()).hash(&mut hasher);
        let key = hasher.finish();
        (folder.join(format!("guest-{key:016x}.cwasm")), key)
    });
    if let Some((path, key)) = &entry {
        match read(engine, path, *key) {
            Ok(loaded) => return Ok(loaded),
            Err(error) => tracing::debug!(?error, ?path, "no usable cache entry"),
        }
    }
    let compiled = engine.precompile_component(wasm)?;
    if let Some((path, key)) = &entry
        && let Err(error) = write(&compiled, path, *key)
    {
        tracing::debug!(?error, ?path, "cannot write the cache entry");
    }
    let code = Code(Box::new(compiled));
    Ok((code.copy_into(engine)?, code))
}

fn read(engine: &Engine, path: &Path, key: u64) -> Result<(Component, Code)> {
    let file = File::open(path)?;
    #[cfg(unix)]
    for metadata in [file.metadata()?, fs::metadata(path.parent().unwrap_or(path))?] {
        use std::os::unix::fs::MetadataExt;
        // SAFETY: `geteuid` takes nothing and cannot fail.
        let is_ours = metadata.uid() == unsafe { libc::geteuid() };
        ensure!(is_ours && metadata.mode() & 0o022 == 0, "others can write it");
    }
    let len = file.metadata()?.len();
    // Under `ulimit -f` the entry itself is mapped. Given bytes, wasmtime would write the guest's
    // memory to a file of its own, and so kill the process.
    let file = private::copy(&file, len).unwrap_or(file);
    // SAFETY: Nobody else has the copy. Only this user can write the entry, and we never do in place.
    let mapped = unsafe { memmap2::MmapOptions::new().len(len.try_into()?).map(&file)? };
    let is_whole =
        |(code, sum): (&[u8], &[u8; 8])| xxh3_64_with_seed(code, key).to_le_bytes() == *sum;
    ensure!(mapped.split_last_chunk().is_some_and(is_whole), "it is damaged or foreign");
    let code = Code(Box::new(mapped));
    #[cfg(unix)]
    {
        // wasmtime maps a component only by its path, and this one leads to the open file.
        let path = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
        // SAFETY: The checksum shows that `write` stored this for this guest and these settings.
        if let Ok(component) = unsafe { Component::deserialize_file(engine, path) } {
            return Ok((component, code));
        }
    }
    Ok((code.copy_into(engine)?, code))
}

fn write(code: &[u8], path: &Path, key: u64) -> std::io::Result<()> {
    let sum = xxh3_64_with_seed(code, key).to_le_bytes();
    file_size::check((code.len() + sum.len()) as u64)?;
    let folder = path.parent().unwrap_or(path);
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)?;
    let (mut file, draft) = Draft::create(folder)?;
    file.write_all(code)?;
    file.write_all(&sum)?;
    // An entry that is there already could not be used.
    _ = fs::remove_file(path);
    draft.publish(&file, path)?;
    remove_stale_entries(folder)
}

fn remove_stale_entries(folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_entry = |name: &str| {
            name.starts_with("guest-") && name.ends_with(".cwasm")
                || name.starts_with(draft::PREFIX)
        };
        if entry.file_name().to_str().is_some_and(is_entry)
            && entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > STALE_AFTER)
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
