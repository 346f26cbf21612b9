//! MCP servers as tools for scripts.

mod call;
mod changes;
mod command;
mod connect;
mod declared;
mod exchange;
mod handshake;
mod headers;
#[cfg(feature = "http")]
mod http;
mod link;
mod pages;
mod pipes;
#[cfg(feature = "http")]
mod post;
mod process;
mod resources;
mod restarts;
mod roster;
mod stray;
mod tools;
mod trace;
mod upstream;
mod values;
mod wire;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use fuelcell::{Namespace, Reach, Tools};
use futures_util::future::join_all;
use roster::Roster;
pub use trace::TraceContext;
pub(crate) use upstream::Need;
use upstream::Upstream;

use crate::Config;

/// Running MCP servers. Clones are cheap and share them.
///
/// Child processes end with [`close`](Self::close), when the last clone and its tools are dropped,
/// or when this process dies.
#[derive(Clone, Default)]
pub struct Servers(Arc<Shared>);

#[derive(Default)]
struct Shared {
    roster: Mutex<Roster>,
    listing: Mutex<Listing>,
}

/// The tools of all servers at one moment.
#[derive(Clone, Default)]
pub(crate) struct Listing {
    /// The roster's version, or `None` before the first listing.
    pub version: Option<u64>,
    pub tools: Tools,
}

/// A server that offers no tools for now.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the MCP server `{server}` is not available: {reason}")]
#[non_exhaustive]
pub struct Failure {
    /// Its name in the configuration.
    pub server: String,
    /// What went wrong, without credentials.
    pub reason: String,
}

impl Servers {
    /// Starts the servers side by side, and does not wait for them. Each one that fails is logged
    /// as a warning through `tracing`.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    pub fn start(config: Config) -> Self {
        Self(Arc::new(Shared { roster: Roster::start(config).into(), ..Shared::default() }))
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        self.0.roster.lock().expect("nothing panics under this lock")
    }

    fn upstreams(&self) -> Vec<Arc<Upstream>> {
        self.roster().upstreams.clone()
    }

    /// Follows a change of the configuration's file, and says whether there was one.
    pub(crate) fn reload(&self) -> bool {
        let has_changed = self.roster().reload();
        if has_changed {
            // The listing is rebuilt at once, because the old one would keep retired servers
            // running.
            self.listing();
        }
        has_changed
    }

    /// The current tools, named `server:tool`. Ask before each run: it costs next to nothing unless
    /// a list or the configuration's file has changed. It waits up to 15 seconds for a server that is
    /// starting, and not for one that has failed and is being tried again.
    pub async fn tools(&self) -> Tools {
        self.refresh(|_| Need::Listing).await;
        self.listing().tools
    }

    /// As [`tools`](Self::tools), for a run with this [reach](fuelcell::Run::reach). It waits only
    /// for the servers that the run may call, and for those even after a failure.
    pub async fn tools_for(&self, reach: &Reach) -> Tools {
        self.refresh(|server| Need::of(reach, server)).await;
        self.listing().tools
    }

    /// Brings each server's list up to date, and waits as long as `need` says for that server's
    /// name.
    pub(crate) async fn refresh(&self, need: impl Fn(&str) -> Need) {
        self.reload();
        join_all(self.upstreams().iter().map(|it| it.refresh(|| need(it.name())))).await;
    }

    pub(crate) fn listing(&self) -> Listing {
        let roster = self.roster();
        let mut listing = self.0.listing.lock().expect("nothing panics under this lock");
        let version = Some(roster.version());
        if listing.version != version {
            let tools = roster.upstreams.iter().flat_map(Upstream::tools);
            let missing = roster.failures().map(|failure| failure.server);
            *listing = Listing { version, tools: Tools::from_iter(tools).expecting(missing) };
        }
        listing.clone()
    }

    /// The servers whose tools are missing from [`tools`](Self::tools).
    pub fn failures(&self) -> Vec<Failure> {
        self.roster().failures().collect()
    }

    /// What each server is for, its instructions, and which are missing, for [`fuelcell::Agent::namespaces`].
    pub fn namespaces(&self) -> Vec<Namespace> {
        let described = self.upstreams().into_iter().filter_map(|upstream| upstream.namespace());
        let missing = self.failures().into_iter().map(|failure| Namespace {
            // Only the first line is for the model. The rest is the server's own output, for the
            // person's log.
            outage: failure.to_string().lines().next().map(Into::into),
            name: failure.server,
            ..Namespace::default()
        });
        described.chain(missing).collect()
    }

    /// Stops every server, and gives each a moment to finish. Later calls fail.
    pub async fn close(&self) {
        let upstreams = self.roster().end();
        join_all(upstreams.iter().map(|upstream| upstream.close())).await;
    }
}

impl fmt::Debug for Servers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.upstreams().iter().map(|upstream| upstream.name())).finish()
    }
}
