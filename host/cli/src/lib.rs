//! The workings of the `fuelcell` command. This is no API: to embed fuelcell, use its own crate.
#![doc(hidden)]

mod args;
mod canned;
mod commands;
mod diagnostics;
mod input;
mod output;
mod pause;
pub mod request;
mod servers;
pub mod terminal;
mod toolbox;

pub use args::Cli;

/// The exit status.
#[derive(Clone, Copy)]
pub enum Status {
    Success = 0,
    /// The script failed or was refused.
    Failed = 1,
    /// Wrong usage or configuration.
    Usage = 2,
    Paused = 3,
}
