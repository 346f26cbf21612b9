//! The MCP servers that the flags name.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use fuelcell_mcp::{Config, Servers};

use crate::terminal;

#[derive(Args)]
pub struct McpFlags {
    /// MCP servers, as {"mcpServers": {…}}; their tools are named server:tool
    #[arg(id = "mcp", long = "mcp", value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Let `fuelcell mcp`, or a resume of its run, call matching tools without consent (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub trust: Vec<String>,
}

impl McpFlags {
    pub fn start(&self) -> Result<Option<Servers>> {
        let Some(path) = &self.file else { return Ok(None) };
        let config =
            Config::read(path).with_context(|| format!("cannot use {}", path.display()))?;
        terminal::log_mcp_warnings();
        Ok(Some(Servers::start(config)))
    }
}
