use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::Status;

/// Writes the portable wasm component, for use in other hosts
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell guest --out guest.wasm")]
pub struct Guest {
    /// Where to write it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Guest {
    pub fn execute(self) -> Result<Status> {
        std::fs::write(&self.out, fuelcell::GUEST_COMPONENT)
            .with_context(|| format!("cannot write {}", self.out.display()))?;
        Ok(Status::Success)
    }
}
