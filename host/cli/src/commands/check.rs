use anyhow::Result;
use clap::Args;
use fuelcell::Findings;

use super::block_on;
use crate::input::ScriptArg;
use crate::sandbox::SandboxFlags;
use crate::toolbox::ToolFlags;
use crate::{Status, diagnostics, terminal};

/// Validates a script without running it
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell check examples/team.js --level secure")]
pub struct Check {
    #[command(flatten)]
    script: ScriptArg,
    /// Print {valid, issues} as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

impl Check {
    pub fn execute(self) -> Result<Status> {
        let script = self.script.load()?;
        let builder = block_on(self.tools.describe(self.sandbox.builder()?))?;
        let findings = Findings::try_from(builder.check(&script.text)?)?;
        if self.json {
            terminal::print_json(&findings)?;
        } else {
            findings.issues.iter().for_each(|issue| diagnostics::show_issue(issue, &script));
            if findings.valid {
                terminal::print(&format!("{} is valid", script.name))?;
            }
        }
        Ok(if findings.valid { Status::Success } else { Status::Failed })
    }
}
