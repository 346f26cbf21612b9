//! The `fuelcell` command.

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use fuelcell_cli::{Cli, Status, terminal};

fn main() -> ExitCode {
    let status = Cli::parse().execute().unwrap_or_else(|error| {
        let is_closed_pipe = error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|io| io.kind() == ErrorKind::BrokenPipe);
        if is_closed_pipe {
            return Status::Success;
        }
        terminal::note(format_args!("error: {error:#}"));
        Status::Usage
    });
    ExitCode::from(status as u8)
}
