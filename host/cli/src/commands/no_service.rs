//! Stands in for the commands of the feature `service` in a build without it.

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::Args;

pub use self::{Missing as Mcp, Missing as Runs, Missing as Serve, Missing as Tokens};
use crate::Status;

/// Not in this build, which lacks the feature `service`
#[derive(Args)]
pub struct Missing {
    #[arg(hide = true, allow_hyphen_values = true)]
    _arguments: Vec<OsString>,
}

impl Missing {
    pub fn execute(self) -> Result<Status> {
        bail!(
            "this command needs the cargo feature `service`: build fuelcell with its default features"
        )
    }
}
