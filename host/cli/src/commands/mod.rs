//! One module for each command.

pub mod batch;
pub mod check;
pub mod guest;
pub mod journal;
pub mod mcp;
pub mod run;
pub mod tools;
pub mod transform;

use anyhow::Result;
use fuelcell::CancellationToken;

/// Runs a command on this thread, and does not wait for a read of standard input that it leaves.
fn block_on<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let status = runtime.block_on(command);
    runtime.shutdown_background();
    status
}

/// A token that Ctrl-C cancels, so that a run still gives its report.
fn cancel_on_ctrl_c() -> CancellationToken {
    let token = CancellationToken::new();
    let cancel = token.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            cancel.cancel();
        }
    });
    token
}
