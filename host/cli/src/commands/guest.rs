use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::Status;

/// Writes the portable wasm component, for use in other hosts
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell guest --out guest.wasm")]
pub struct Guest {
    /// Where to write it, or - for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Guest {
    pub fn execute(self) -> Result<Status> {
        if self.out == *"-" {
            let mut out = io::stdout();
            ensure!(!out.is_terminal(), "the component is binary: send it to a file or a pipe");
            out.write_all(fuelcell::GUEST_COMPONENT)?;
            out.flush()?;
        } else {
            std::fs::write(&self.out, fuelcell::GUEST_COMPONENT)
                .with_context(|| format!("cannot write {}", self.out.display()))?;
        }
        Ok(Status::Success)
    }
}
