//! Gathers the tools that the flags name.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use fuelcell::{Run, Tools};

use crate::canned::CannedTools;
use crate::input;

#[derive(Args)]
#[command(next_help_heading = "Tools")]
pub struct ToolFlags {
    /// Canned replies, as {"name": [{"args"?, "result" or "error", "delayMs"?}]}
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
}

/// The tools of one command.
pub struct Toolbox {
    canned: Option<Tools>,
}

impl ToolFlags {
    pub fn load(&self) -> Result<Toolbox> {
        let canned: Option<CannedTools> =
            self.tools.as_deref().map(input::read_json).transpose()?;
        Ok(Toolbox { canned: canned.map(Tools::from) })
    }

    /// The same flags, for a command that is printed.
    pub fn words(&self) -> Vec<String> {
        self.tools
            .iter()
            .flat_map(|path| ["--tools".into(), crate::pause::path_word(path)])
            .collect()
    }
}

impl Toolbox {
    /// `None` if no flag names any, in which case tool names are not checked ahead of a run.
    /// `canned` takes the place of the flag's replies.
    pub fn tools(&self, canned: Option<Tools>) -> Option<Tools> {
        canned.or_else(|| self.canned.clone())
    }

    pub fn equip(&self, run: Run, canned: Option<Tools>) -> Run {
        self.tools(canned).into_iter().fold(run, Run::tools)
    }
}
