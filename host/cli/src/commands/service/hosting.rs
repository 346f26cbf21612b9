//! What `mcp` and `serve` share: their flags, and the parts that those make.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use fuelcell::{CancellationToken, Limit, Sandbox, SandboxBuilder};
use fuelcell_mcp::{DEFAULT_BUDGET, MIN_BUDGET, Server};
use fuelcell_service::{Fleet, RunSetup, Runs, Store};

use super::database::DatabaseFlag;
use crate::diagnostics::as_usage_error;
use crate::sandbox::SandboxFlags;
use crate::toolbox::{ToolFlags, Toolbox};

/// The default limits of a server, which are higher because real tools are slow, and a bulk edit
/// makes many calls.
const LIMITS: [(Limit, u64); 2] = [(Limit::ToolCalls, 1000), (Limit::TimeoutMs, 300_000)];
/// The most runs that have an instance. At this many, those that wait for a ruling give up theirs
/// early.
const MAX_INSTANCES: usize = 1024;

#[derive(Args)]
pub struct HostFlags {
    /// Shorten each result over MCP to N characters
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(MIN_BUDGET as u64..))]
    budget: usize,
    #[command(flatten)]
    pub database: DatabaseFlag,
    /// Prune each run this long after its end
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = humantime::parse_duration)]
    keep: Duration,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

pub struct Host {
    pub toolbox: Toolbox,
    pub server: Server,
    sandbox: Sandbox,
    trusted: Vec<String>,
    keep: Duration,
}

impl HostFlags {
    pub fn load(&self) -> Result<Host> {
        let toolbox = self.tools.load()?;
        let canned = toolbox.canned.clone().into_iter();
        let sandbox = canned
            .fold(self.sandbox.builder_with(&LIMITS)?, SandboxBuilder::tools)
            .max_concurrent_runs(MAX_INSTANCES)
            .build()?;
        let server = Server::new(sandbox.clone(), toolbox.servers.clone().unwrap_or_default());
        let server = self.tools.trust.iter().fold(server.budget(self.budget), Server::trust);
        Ok(Host { toolbox, server, sandbox, trusted: self.tools.trust.clone(), keep: self.keep })
    }
}

impl Host {
    pub async fn join(&self, store: Store, fleet: Fleet) -> Result<Runs> {
        let (sandbox, trusted) = (self.sandbox.clone(), self.trusted.clone());
        let servers = self.toolbox.servers.clone().unwrap_or_default();
        Ok(Runs::start(store, RunSetup { sandbox, servers, trusted }, fleet, self.keep).await?)
    }

    /// Waits for the servers, and fails if a glob is a misspelling of one of their tools.
    pub async fn check_globs(&self, stop: &CancellationToken) -> Result<()> {
        self.toolbox.gather(&self.sandbox, None, None, stop).await.map(drop).map_err(as_usage_error)
    }
}

/// A token that Ctrl-C cancels, and so does the signal with which a server is stopped.
pub fn cancel_on_stop() -> Result<CancellationToken> {
    let token = crate::commands::cancel_on_ctrl_c();
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut terminated, token) = (signal(SignalKind::terminate())?, token.clone());
        tokio::spawn(async move { terminated.recv().await.inspect(|()| token.cancel()) });
    }
    Ok(token)
}

/// Runs a server on all cores, and does not wait for a read of standard input that it leaves.
pub fn block_on(server: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(server);
    runtime.shutdown_background();
    served
}
