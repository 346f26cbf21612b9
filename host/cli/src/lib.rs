//! The workings of the `fuelcell` command. This is no API: to embed fuelcell, use its own crate.
#![doc(hidden)]

mod canned;
mod commands;
mod diagnostics;
mod input;
mod limits;
mod logging;
mod output;
mod pause;
mod request;
mod sandbox;
mod state;
mod terminal;
mod toolbox;
mod user;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::Parser;
// This is for the Python and Node packages, which log as the command does.
pub use logging::start as start_logging;
// These are for the fuzzer.
pub use request::{BadLine, parse_request};

/// Does what the process's arguments say.
pub fn main() -> ExitCode {
    ExitCode::from(run(std::env::args_os()))
}

/// Does what `arguments` say, of which the first is the command's name, and gives the exit status.
/// For wrong usage, and for `--help`, it ends the process itself.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = commands::Cli::parse_from(arguments);
    let status = cli.execute().unwrap_or_else(|error| {
        if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
            return Status::ClosedPipe;
        }
        terminal::note(format_args!("error: {error:#}"));
        Status::Usage
    });
    status as u8
}

/// The exit status.
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    /// The script failed or was refused.
    Failed = 1,
    /// Wrong usage or configuration.
    Usage = 2,
    Paused = 3,
    /// Nobody reads the output. A shell gives the same for a program that SIGPIPE ends.
    ClosedPipe = 141,
}
