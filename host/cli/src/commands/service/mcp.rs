use std::time::Duration;

use anyhow::Result;
use clap::Args;
use fuelcell_service::{Error, Fleet};

use super::database::user_at_machine;
use super::hosting::{HostFlags, block_on, cancel_on_stop};
use crate::{Status, terminal};

/// How long runs get when the server stops. It is short, because clients kill a server that takes a
/// few seconds.
const GRACE: Duration = Duration::from_millis(400);

/// Serves MCP on standard input and output, with the tools search_tools and run_script
///
/// Each run that makes a call is recorded, for `fuelcell runs`. Unless a level or a limit says
/// otherwise, a run may make 1,000 calls and take five minutes.
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell mcp --mcp servers.json --trust 'files:*'")]
pub struct Mcp {
    #[command(flatten)]
    flags: HostFlags,
}

impl Mcp {
    pub fn execute(self) -> Result<Status> {
        block_on(self.serve()).map(|()| Status::Success)
    }

    async fn serve(self) -> Result<()> {
        let host = self.flags.load()?;
        let runs = match self.flags.database.open().await {
            Ok(store) => Some(host.join(store, self.fleet()?).await?),
            Err(error) if matches!(error.downcast_ref(), Some(Error::TooNew)) => return Err(error),
            // A container often has no folder to write to, and its scripts need no approval.
            Err(error) if self.flags.database.database.is_none() => {
                terminal::note(format_args!(
                    "warning: runs are not recorded, and a call that the client cannot ask about is denied: {error:#}"
                ));
                None
            }
            Err(error) => return Err(error),
        };
        let server =
            runs.iter().fold(host.server.clone(), |server, runs| server.keeper(runs.clone()));
        let stop = cancel_on_stop()?;
        let served = tokio::select! {
            biased;
            // The client is served while slow servers start. Each of its runs checks the globs too.
            Err(error) = host.check_globs(&stop) => Err(error),
            served = server.serve_stdio() => served.map_err(anyhow::Error::from_boxed),
            () = stop.cancelled() => Ok(()),
        };
        if let Some(runs) = runs {
            runs.stop(GRACE).await;
        }
        host.toolbox.close().await;
        served
    }

    /// The fleet, which includes the current folder: servers start there, so from another one a
    /// call would land elsewhere.
    fn fleet(&self) -> Result<Fleet> {
        let paths =
            [Some(".".into()), self.flags.tools.mcp.clone(), self.flags.tools.tools.clone()];
        let paths = paths.map(|path| path.and_then(|path| std::path::absolute(path).ok()));
        let paths = paths.map(|path| path.map(|path| path.display().to_string()));
        Ok(Fleet::Local { user: user_at_machine(), files: serde_json::to_string(&paths)? })
    }
}
