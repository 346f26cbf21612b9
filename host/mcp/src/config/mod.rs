//! The files in which MCP clients list their servers.

mod credentials;
mod definition;
mod document;
mod entry;
mod files;
mod filter;
mod keys;
#[cfg(feature = "http")]
mod login;
mod program;
#[cfg(feature = "http")]
mod remote;
mod rules;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, io};

pub(crate) use definition::{Definition, Endpoint, Program};
use document::Document;
use files::{Files, MAX_FILE_BYTES};
use tokio::io::DuplexStream;

/// The variable that tells a fuelcell which we start, directly or not, which files the ones above
/// it have read.
pub(crate) const ANCESTRY: &str = "FUELCELL_MCP_ANCESTRY";

/// The servers to use, by name. A faulty entry does not spoil the file: it becomes a
/// [`Failure`](crate::Failure) of that server.
#[derive(Clone, Default)]
pub struct Config {
    pub(crate) servers: BTreeMap<String, Result<Definition, String>>,
    /// Warnings about settings in the file that have no effect.
    pub(crate) warnings: BTreeSet<String>,
    path: Option<PathBuf>,
    files: Files,
    /// How many secrets have been given a marker.
    markers: usize,
}

/// Why a file is no list of servers. It never quotes the file, which may hold credentials.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is larger than 256 MiB.
    #[error("it is larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The text is not JSON.
    #[error("it is not JSON: {0}")]
    Syntax(serde_json::Error),
    /// The text is not TOML, for this reason.
    #[error("it is not TOML: {0}")]
    Toml(String),
    /// The file has another shape.
    #[error("it has no `mcpServers` object")]
    NoServers,
}

impl Config {
    /// As [`parse`](Self::parse), less any entry that starts fuelcell on this same file.
    /// [`Servers`](crate::Servers) reads the file again whenever it has changed.
    ///
    /// # Errors
    /// See [`ConfigError`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let mut config = Self { path: Some(std::path::absolute(path)?), ..Self::default() };
        config.load()?;
        Ok(config)
    }

    /// Reads `{"mcpServers": {…}}`, or the JSON or TOML of another well-known client. `${VAR}` is
    /// taken from this process's environment, or else from the entry's own. Comments and trailing
    /// commas are allowed.
    ///
    /// If this process was itself started from the same text, it lists no servers.
    ///
    /// # Errors
    /// See [`ConfigError`].
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let mut config = Self::default();
        config.define(text.into())?;
        Ok(config)
    }

    /// Adds a server that lives in this process. At each start, `serve` gets the server's end of a
    /// pipe, on which it should spawn an [`rmcp`] service.
    #[must_use]
    pub fn in_process(
        mut self,
        name: impl Into<String>,
        serve: impl Fn(DuplexStream) + Send + Sync + 'static,
    ) -> Self {
        self.servers.insert(name.into(), Ok(Definition::new(Endpoint::InProcess(Arc::new(serve)))));
        self
    }

    /// Reads the file again if it, or one that it depends on, has changed, and says whether it did.
    /// A file that can no longer be used leaves the servers as they were.
    pub(crate) fn reload(&mut self) -> bool {
        let Some(path) = self.path.clone().filter(|_| self.files.have_changed()) else {
            return false;
        };
        let loaded = self.load().inspect_err(|error| {
            tracing::warn!("cannot use {path:?}, so its servers stay as they were: {error}");
        });
        loaded.is_ok()
    }

    fn load(&mut self) -> Result<(), ConfigError> {
        self.files = Files::default();
        let text = self.files.read(self.path.as_ref().expect("only a file is loaded"))?;
        self.define(text)
    }

    fn define(&mut self, text: String) -> Result<(), ConfigError> {
        let document = Document::parse(text, self.path.as_deref(), &mut self.files)?;
        let file = self.path.as_ref().and_then(|path| path.canonicalize().ok());
        // The path identifies the file even after it has changed, and the entries identify a copy
        // of it.
        let own = file.iter().map(fingerprint).chain([fingerprint(&document.entries)]);
        let (own, ancestry) = (own.collect::<Vec<_>>(), env::var(ANCESTRY).unwrap_or_default());
        if own.iter().any(|it| ancestry.contains(it)) {
            return Ok(());
        }

        self.warnings = document.warnings.iter().cloned().collect();
        self.servers.retain(|_, definition| {
            matches!(definition, Ok(Definition { endpoint: Endpoint::InProcess(_), .. }))
        });
        for name in document.entries.keys() {
            let Some(mut definition) = entry::define(name, &document, self).transpose() else {
                continue;
            };
            if let Ok(Definition { endpoint: Endpoint::Process(program), .. }) = &mut definition {
                if file.as_ref().is_some_and(|file| program.is_fuelcell_on(file)) {
                    continue;
                }
                program.ancestry = ancestry.clone() + &own.concat();
            }
            self.servers.entry(name.clone()).or_insert(definition);
        }
        Ok(())
    }
}

fn fingerprint(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x};", hasher.finish())
}

/// Shows only the names, as the rest may hold credentials.
impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.servers.keys()).finish()
    }
}
