use anyhow::Result;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use fuelcell::{BoxError, Report, SandboxBuilder};
use fuelcell_mcp::{DEFAULT_BUDGET, MIN_BUDGET, Server};

use super::cancel_on_ctrl_c;
use crate::diagnostics::as_usage_error;
use crate::sandbox::SandboxFlags;
use crate::toolbox::ToolFlags;
use crate::{Status, pause};

/// Serves MCP on standard input and output, with the tools search_tools and run_script
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell mcp --mcp servers.json --trust 'files:*'")]
pub struct Mcp {
    /// Shorten each result to N characters
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(MIN_BUDGET as u64..))]
    budget: usize,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

impl Mcp {
    pub fn execute(self) -> Result<Status> {
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(self.serve());
        // A read of standard input may still be under way.
        runtime.shutdown_background();
        served.map(|()| Status::Success)
    }

    async fn serve(self) -> Result<()> {
        let toolbox = self.tools.load()?;
        let canned = toolbox.canned.clone().into_iter();
        let sandbox = canned.fold(self.sandbox.builder()?, SandboxBuilder::tools).build()?;
        let flags = self.tools.clone();
        let server = Server::new(sandbox.clone(), toolbox.servers.clone().unwrap_or_default())
            .budget(self.budget)
            .on_pause(move |paused| keep(paused, flags.clone()));
        let server = self.tools.trust.iter().fold(server, Server::trust);

        let interrupted = cancel_on_ctrl_c();
        // The client is served while slow servers start. Each of its runs checks the globs too.
        let checked = toolbox.gather(&sandbox, None, None, &interrupted);
        let served = tokio::select! {
            biased;
            Err(error) = checked => Err(as_usage_error(error)),
            served = server.serve_stdio() => served.map_err(anyhow::Error::from_boxed),
            () = interrupted.cancelled() => Ok(()),
            terminated = terminated() => terminated,
        };
        toolbox.close().await;
        served
    }
}

async fn keep(paused: Report, flags: ToolFlags) -> Result<(), BoxError> {
    Ok(pause::keep(&paused, pause::Files::default(), &flags).await?)
}

/// Waits for the signal with which a client stops its server.
async fn terminated() -> Result<()> {
    #[cfg(unix)]
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?.recv().await;
    #[cfg(not(unix))]
    std::future::pending::<()>().await;
    Ok(())
}
