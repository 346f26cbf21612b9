//! Gathers the tools that the flags name.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use fuelcell::{CancellationToken, Run, RunError, Sandbox, SandboxBuilder, Tools};
use fuelcell_mcp::{Config, Servers, Toolset, TraceContext};

use crate::canned::CannedTools;
use crate::diagnostics::as_usage_error;
use crate::input;

#[derive(Args, Clone)]
#[command(next_help_heading = "Tools")]
pub struct ToolFlags {
    /// Canned replies, as {"name": [{"args"?, "result" or "error", "delayMs"?}]}
    #[arg(long, value_name = "FILE")]
    pub tools: Option<PathBuf>,
    /// MCP servers, as {"mcpServers": {…}}; their tools are named server:tool
    #[arg(long, value_name = "FILE")]
    pub mcp: Option<PathBuf>,
    /// Let `fuelcell mcp`, or a resume of its run, call matching tools without consent (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub trust: Vec<String>,
}

/// The tools of one command.
pub struct Toolbox {
    pub canned: Option<Tools>,
    pub servers: Option<Servers>,
    trusted: Vec<String>,
    trace: Option<TraceContext>,
}

pub fn read_servers(path: &Path) -> Result<Config> {
    Config::read(path).with_context(|| format!("cannot use {}", path.display()))
}

/// The trace that the parent process is in, by OpenTelemetry's convention.
fn inherited_trace() -> Option<TraceContext> {
    TraceContext::new(&env::var("TRACEPARENT").ok()?, env::var("TRACESTATE").ok().as_deref())
}

impl ToolFlags {
    pub fn load(&self) -> Result<Toolbox> {
        let canned: Option<CannedTools> =
            self.tools.as_deref().map(input::read_json).transpose()?;
        Ok(Toolbox {
            canned: canned.map(Tools::from),
            servers: self.mcp.as_deref().map(read_servers).transpose()?.map(Servers::start),
            trusted: self.trust.clone(),
            trace: inherited_trace(),
        })
    }

    /// Gives `builder` the tools, for a command that calls none.
    pub async fn describe(&self, mut builder: SandboxBuilder) -> Result<SandboxBuilder> {
        let toolbox = self.load()?;
        if let Some(servers) = &toolbox.servers {
            builder = builder.tools(servers.tools().await);
        }
        builder = toolbox.canned.clone().into_iter().fold(builder, SandboxBuilder::tools);
        toolbox.close().await;
        builder.check_globs(&self.trust).map_err(as_usage_error)?;
        Ok(builder)
    }
}

impl Toolbox {
    /// The tools of one run, as [`Toolset::gather`] gives them. There are none if no flag names any,
    /// and names are then not checked ahead of the run. `canned` takes the place of the flag's replies.
    pub async fn gather(
        &self,
        sandbox: &Sandbox,
        run: Option<&Run>,
        canned: Option<Tools>,
        cancel: &CancellationToken,
    ) -> Result<Option<Tools>, Box<RunError>> {
        let own = canned.or_else(|| self.canned.clone());
        Toolset { servers: self.servers.as_ref(), own, trusted: &self.trusted }
            .gather(sandbox, run, cancel)
            .await
    }

    pub fn equip(&self, run: Run, tools: Option<Tools>) -> Run {
        let run = self.trace.clone().into_iter().fold(run, Run::context);
        tools.into_iter().fold(self.trusted.iter().fold(run, Run::trust), Run::tools)
    }

    /// Lets the servers end in good order. Without this they are killed.
    pub async fn close(&self) {
        if let Some(servers) = &self.servers {
            servers.close().await;
        }
    }
}
