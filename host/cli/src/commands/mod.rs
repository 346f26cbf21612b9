//! One module for each command.

mod batch;
mod check;
mod completions;
mod guest;
mod journal;
mod login;
mod run;
#[cfg_attr(not(feature = "service"), path = "no_service.rs")]
mod service;
mod tools;
mod transform;

use anyhow::Result;
use clap::{Parser, Subcommand};
use fuelcell::CancellationToken;

use crate::Status;

/// Runs untrusted, model-written JavaScript that calls tools.
#[derive(Parser)]
#[command(name = "fuelcell", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "Example:
  fuelcell run -e 'return 1 + 1'

Exit status: 0 success, 1 the script failed or was refused, 2 wrong usage, 3 paused,
141 the output was closed.
Set FUELCELL_LOG to error, warn, info or debug to log to standard error.";

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Batch(batch::Batch),
    Check(check::Check),
    Transform(transform::Transform),
    Tools(tools::Tools),
    Mcp(service::Mcp),
    Login(login::Login),
    Logout(login::Logout),
    Serve(service::Serve),
    Runs(service::Runs),
    Tokens(service::Tokens),
    Resume(journal::Resume),
    Replay(journal::Replay),
    Guest(guest::Guest),
    Completions(completions::Completions),
}

impl Cli {
    pub fn execute(self) -> Result<Status> {
        // `serve` starts a log that also exports.
        if !matches!(self.command, Command::Serve(_)) {
            crate::logging::start()?;
        }
        match self.command {
            Command::Run(command) => command.execute(),
            Command::Batch(command) => command.execute(),
            Command::Check(command) => command.execute(),
            Command::Transform(command) => command.execute(),
            Command::Tools(command) => command.execute(),
            Command::Mcp(command) => command.execute(),
            Command::Login(command) => command.execute(),
            Command::Logout(command) => command.execute(),
            Command::Serve(command) => command.execute(),
            Command::Runs(command) => command.execute(),
            Command::Tokens(command) => command.execute(),
            Command::Resume(command) => command.execute(),
            Command::Replay(command) => command.execute(),
            Command::Guest(command) => command.execute(),
            Command::Completions(command) => command.execute(),
        }
    }
}

/// Runs a command on this thread, and does not wait for a read of standard input that it leaves.
fn block_on<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let status = runtime.block_on(command);
    runtime.shutdown_background();
    status
}

/// A token that Ctrl-C cancels, so that a run still gives its report.
pub fn cancel_on_ctrl_c() -> CancellationToken {
    let token = CancellationToken::new();
    let cancel = token.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            cancel.cancel();
        }
    });
    token
}
