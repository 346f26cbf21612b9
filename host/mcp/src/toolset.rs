//! The tools of one run, from the servers and from its front.

use fuelcell::{CancellationToken, Reach, Run, RunError, Sandbox, Tools};

use crate::Servers;

/// Where a front gets a run's tools from.
pub struct Toolset<'a> {
    /// The MCP servers, if the front has any.
    pub servers: Option<&'a Servers>,
    /// The front's own tools, which win over the servers'.
    pub own: Option<Tools>,
    /// The globs of the tools that need no consent.
    pub trusted: &'a [String],
}

impl Toolset<'_> {
    /// The tools, checked against the sandbox's globs. It waits for the servers that are starting and
    /// that `run` may call, or with no run for all. There are none if it is cancelled meanwhile.
    ///
    /// # Errors
    /// As [`Sandbox::check_globs`].
    pub fn gather(
        self,
        sandbox: &Sandbox,
        run: Option<&Run>,
        cancel: &CancellationToken,
    ) -> impl Future<Output = Result<Option<Tools>, Box<RunError>>> + Send {
        // The future must not hold the run, which is not `Sync`.
        let reach = self.servers.and(run).map(Run::reach);
        async move {
            match self.checked(sandbox, reach.as_ref(), cancel).await {
                // A glob that looks misspelt may be meant for a server that the run did not wait for.
                Err(_) if reach.is_some() => self.checked(sandbox, None, cancel).await,
                tools => tools,
            }
        }
    }

    async fn checked(
        &self,
        sandbox: &Sandbox,
        reach: Option<&Reach>,
        cancel: &CancellationToken,
    ) -> Result<Option<Tools>, Box<RunError>> {
        let mut tools = self.own.clone();
        if let Some(servers) = self.servers {
            let served = match reach {
                Some(reach) => cancel.run_until_cancelled(servers.tools_for(reach)).await,
                None => cancel.run_until_cancelled(servers.tools()).await,
            };
            tools = served.map(|served| tools.into_iter().fold(served, Tools::merge));
        }
        sandbox.check_globs(tools.as_ref(), self.trusted).map(|()| tools)
    }
}
