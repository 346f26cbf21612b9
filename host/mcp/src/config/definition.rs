//! What an entry comes to, whichever client's keys it has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::DuplexStream;

use super::filter::Filter;
use crate::secrets::Secrets;

/// How to reach one server, and what it may do. A server whose definition stays equal keeps running
/// when its file changes.
#[derive(Clone, PartialEq)]
pub(crate) struct Definition {
    pub endpoint: Endpoint,
    pub(super) filter: Filter,
    /// The `file:` URIs of the folders that the server is asked to stay in.
    pub roots: Vec<String>,
    pub start_timeout: Option<Duration>,
    pub call_timeout: Option<Duration>,
    pub secrets: Secrets,
}

#[derive(Clone)]
pub(crate) enum Endpoint {
    Process(Program),
    #[cfg(feature = "http")]
    Http {
        url: String,
        headers: BTreeMap<String, String>,
        /// The sign-in, or `None` if the entry has an authorisation of its own or turns OAuth off.
        account: Option<Arc<crate::auth::Account>>,
    },
    InProcess(Arc<dyn Fn(DuplexStream) + Send + Sync>),
}

#[derive(Clone)]
pub(crate) struct Program {
    pub command: String,
    pub args: Vec<String>,
    /// The child's variables. `None` withholds one that it would inherit.
    pub env: BTreeMap<String, Option<String>>,
    pub cwd: Option<PathBuf>,
    /// The value of [`ANCESTRY`](super::ANCESTRY), which changes with any entry of the file.
    pub ancestry: String,
}

impl Definition {
    pub(super) fn new(endpoint: Endpoint) -> Self {
        let (filter, roots, start_timeout, call_timeout, secrets) = Default::default();
        Self { endpoint, filter, roots, start_timeout, call_timeout, secrets }
    }

    /// Whether the file lets scripts call `tool`.
    pub fn allows(&self, tool: &str) -> bool {
        self.filter.allows(tool)
    }

    /// Whether the file wants a person to approve each call to `tool`.
    pub fn asks(&self, tool: &str, is_read_only: bool) -> bool {
        self.filter.asks(tool, is_read_only)
    }

    /// Warns of each excluded name that is none of `tools`, as a misspelt one excludes nothing.
    pub fn check_excluded(&self, server: &str, tools: &[&str]) {
        for name in self.filter.unmatched(tools) {
            tracing::warn!("the MCP server `{server}` has no tool {name:?} to leave out");
        }
    }

    /// Whether someone has signed in or out since the server was last asked anything.
    pub fn has_new_login(&self) -> bool {
        match &self.endpoint {
            #[cfg(feature = "http")]
            Endpoint::Http { account: Some(account), .. } => account.has_changed(),
            _ => false,
        }
    }

    /// Waits for a token that is being renewed, which would be lost if the process ended now.
    pub async fn settle(&self) {
        #[cfg(feature = "http")]
        if let Endpoint::Http { account: Some(account), .. } = &self.endpoint {
            account.settle().await;
        }
    }
}

impl PartialEq for Endpoint {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Process(a), Self::Process(b)) => {
                (&a.command, &a.args, &a.env, &a.cwd) == (&b.command, &b.args, &b.env, &b.cwd)
            }
            #[cfg(feature = "http")]
            (
                Self::Http { url, headers, account },
                Self::Http { url: u, headers: h, account: a },
            ) => (url, headers, account) == (u, h, a),
            (Self::InProcess(a), Self::InProcess(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Program {
    /// Whether this starts fuelcell on `file`, which is a canonical path.
    pub(super) fn is_fuelcell_on(&self, file: &Path) -> bool {
        let cwd = self.cwd.clone().unwrap_or_default();
        let is_file = |arg: &String| {
            cwd.join(arg.trim_start_matches("--mcp=")).canonicalize().is_ok_and(|it| it == file)
        };
        Path::new(&self.command).file_stem().is_some_and(|stem| stem == "fuelcell")
            && self.args.iter().any(is_file)
    }
}
