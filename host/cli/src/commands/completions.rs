use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::{Status, terminal};

/// Prints a completion script for a shell
#[derive(Args)]
#[command(after_help = "Example:\n  source <(fuelcell completions bash)")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Status> {
        // The script is buffered, because clap would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "fuelcell", &mut script);
        terminal::print(String::from_utf8(script)?.trim_end())?;
        Ok(Status::Success)
    }
}
