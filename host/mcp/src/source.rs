//! An agent whose tools follow the servers.

use std::sync::{Arc, Mutex, MutexGuard};

use fuelcell::Agent;

use crate::Servers;
use crate::client::Need;

/// An agent that is kept up to date with the servers. Connections share it, and so its index.
#[derive(Clone)]
pub struct Source {
    pub(crate) servers: Servers,
    latest: Arc<Mutex<Latest>>,
}

struct Latest {
    agent: Agent,
    /// The version of the listing whose tools the agent has.
    version: Option<u64>,
}

impl Source {
    /// Gives `agent` the tools of `servers`, in place of its own.
    pub fn new(servers: Servers, agent: Agent) -> Self {
        Self { servers, latest: Arc::new(Mutex::new(Latest { agent, version: None })) }
    }

    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().expect("nothing panics under this lock")
    }

    /// A new source with a changed agent. The clones of this one stay as they are.
    pub(crate) fn with(&self, change: impl FnOnce(Agent) -> Agent) -> Self {
        Self::new(self.servers.clone(), change(self.latest().agent.clone()))
    }

    /// Waits for the servers as [`Servers::tools`] does.
    pub async fn agent(&self) -> Agent {
        self.agent_with(|_| Need::Listing).await
    }

    /// Waits for the servers that a model's call needs.
    pub async fn agent_for(&self, name: &str, arguments: &str) -> Agent {
        if name != Agent::RUN_SCRIPT {
            return self.agent().await;
        }
        let reach = self.latest().agent.clone().reach(arguments);
        let agent = self.agent_with(|server| Need::of(&reach, server)).await;
        // A glob that looks misspelt may be meant for a server that the call did not wait for.
        if agent.check_globs().is_ok() { agent } else { self.agent().await }
    }

    pub(crate) async fn agent_with(&self, need: impl Fn(&str) -> Need) -> Agent {
        if self.servers.reload() {
            // The agent is updated at once, because its old tools would keep a server running
            // beside the one that replaces it.
            _ = self.agent_now();
        }
        self.servers.refresh(need).await;
        self.agent_now()
    }

    pub(crate) fn agent_now(&self) -> Agent {
        // The namespaces are read before the tools, so that a server which gets ready now is not
        // missing from both.
        let namespaces = self.servers.namespaces();
        let mut latest = self.latest();
        let listing = self.servers.listing();
        if std::mem::replace(&mut latest.version, listing.version) != listing.version {
            latest.agent = latest.agent.clone().tools(listing.tools);
        }
        latest.agent.clone().namespaces(namespaces)
    }
}
