//! The `mcpServers` file that MCP clients share.

mod credentials;
mod entry;
mod mask;
mod secrets;
mod variables;

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt};

pub(crate) use mask::holds_mask;
pub(crate) use secrets::Secrets;
use serde_json::Value;
use tokio::io::DuplexStream;

/// Tells a fuelcell that we start, directly or not, which files the ones above it have read.
const ANCESTRY: &str = "FUELCELL_MCP_ANCESTRY";
const MAX_FILE_BYTES: u64 = 256 << 20;

/// The servers to use, by name. A faulty entry does not spoil the file: it becomes a
/// [`Failure`](crate::Failure) of that server.
#[derive(Clone, Default)]
pub struct Config {
    pub(crate) servers: BTreeMap<String, Result<Definition, String>>,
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
    /// The JSON has another shape.
    #[error("it has no `mcpServers` object")]
    NoServers,
}

#[derive(Clone)]
pub(crate) struct Definition {
    pub endpoint: Endpoint,
    disabled_tools: Vec<String>,
    /// The `file:` URIs of the folders that the server is asked to stay in.
    #[allow(dead_code, reason = "no connection offers them yet")]
    pub roots: Vec<String>,
    pub secrets: Secrets,
}

impl Definition {
    /// Whether the file lets scripts call `tool`.
    pub fn allows(&self, tool: &str) -> bool {
        !self.disabled_tools.iter().any(|it| it == tool)
    }
}

#[derive(Clone)]
pub(crate) enum Endpoint {
    Process(Program),
    #[cfg(feature = "http")]
    Http {
        url: String,
        headers: BTreeMap<String, String>,
    },
    InProcess(Arc<dyn Fn(DuplexStream) + Send + Sync>),
}

#[derive(Clone)]
pub(crate) struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
}

impl Config {
    /// As [`parse`](Self::parse), less any entry that starts fuelcell on this same file.
    ///
    /// # Errors
    /// See [`ConfigError`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let mut file = File::open(&path)?.take(MAX_FILE_BYTES + 1);
        let text = io::read_to_string(&mut file);
        if file.limit() == 0 {
            return Err(ConfigError::TooLarge);
        }
        let mut config = Self::parse(&text?)?;
        config.servers.retain(|_, definition| {
            !matches!(definition, Ok(Definition { endpoint: Endpoint::Process(program), .. })
                if program.is_fuelcell_on(path.as_ref()))
        });
        Ok(config)
    }

    /// Reads `{"mcpServers": {…}}`, with `${VAR}` taken from this process's environment, or else from
    /// the entry's own `env`. Comments and trailing commas are allowed.
    ///
    /// If this process was itself started from the same text, it lists no servers.
    ///
    /// # Errors
    /// See [`ConfigError`].
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let mut text = text.trim_start_matches('\u{feff}').to_owned();
        json_strip_comments::strip(&mut text)
            .map_err(|error| ConfigError::Syntax(serde_json::Error::io(error)))?;
        let file: Value = serde_json::from_str(&text).map_err(ConfigError::Syntax)?;
        // VS Code calls the list `servers`.
        let entries = file["mcpServers"].as_object().or(file["servers"].as_object());
        let entries = entries.ok_or(ConfigError::NoServers)?;

        let mut hasher = DefaultHasher::new();
        entries.hash(&mut hasher);
        let fingerprint = format!("{:016x};", hasher.finish());
        let ancestry = env::var(ANCESTRY).unwrap_or_default();
        if ancestry.contains(&fingerprint) {
            return Ok(Self::default());
        }

        let enabled = entries.iter().filter(|(_, entry)| entry["disabled"] != true);
        let mut markers = 0;
        let servers = enabled.map(|(name, entry)| {
            let mut definition = entry::define(entry, &mut markers);
            if let Ok(Definition { endpoint: Endpoint::Process(program), .. }) = &mut definition {
                program.env.insert(ANCESTRY.into(), format!("{ancestry}{fingerprint}"));
            }
            (name.clone(), definition)
        });
        Ok(Self { servers: servers.collect() })
    }

    /// Adds a server that lives in this process. At each start, `serve` gets the server's end of a
    /// pipe, on which it should spawn an [`rmcp`] service.
    #[must_use]
    pub fn in_process(
        mut self,
        name: impl Into<String>,
        serve: impl Fn(DuplexStream) + Send + Sync + 'static,
    ) -> Self {
        let endpoint = Endpoint::InProcess(Arc::new(serve));
        let (disabled_tools, roots, secrets) = Default::default();
        let definition = Definition { endpoint, disabled_tools, roots, secrets };
        self.servers.insert(name.into(), Ok(definition));
        self
    }
}

impl Program {
    fn is_fuelcell_on(&self, file: &Path) -> bool {
        let Ok(file) = file.canonicalize() else { return false };
        let cwd = self.cwd.clone().unwrap_or_default();
        let is_file = |arg: &String| {
            cwd.join(arg.trim_start_matches("--mcp=")).canonicalize().is_ok_and(|it| it == file)
        };
        Path::new(&self.command).file_stem().is_some_and(|stem| stem == "fuelcell")
            && self.args.iter().any(is_file)
    }
}

/// Shows only the names, as the rest may hold credentials.
impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.servers.keys()).finish()
    }
}
