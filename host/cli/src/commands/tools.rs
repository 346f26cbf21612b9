use anyhow::Result;
use clap::Args;

use super::block_on;
use crate::sandbox::SandboxFlags;
use crate::toolbox::ToolFlags;
use crate::{Status, terminal};

/// Prints the tools that match a query as TypeScript declarations, best first
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell tools --mcp servers.json read a file")]
pub struct Tools {
    /// Keywords, or a tool's name [default: every tool]
    query: Vec<String>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

impl Tools {
    pub fn execute(self) -> Result<Status> {
        let builder = self.sandbox.builder()?;
        block_on(async {
            let catalogue = self.tools.describe(builder).await?.catalogue();
            let found = catalogue.search(&self.query.join(" "));
            if found.is_empty() {
                terminal::note("no tool matches; --mcp and --tools say where tools come from");
            }
            found
                .iter()
                .try_for_each(|tool| terminal::print(catalogue.declare(tool).trim_end()))?;
            Ok(Status::Success)
        })
    }
}
