//! The log on standard error.

use std::io;

use anyhow::{Context, Result};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// Without `FUELCELL_LOG`, it shows only which MCP servers fail, and which globs match no tool.
/// A log that has been started stays as it is.
pub fn start() -> Result<()> {
    let log = tracing_subscriber::fmt().with_writer(io::stderr);
    if let Ok(level) = std::env::var("FUELCELL_LOG") {
        let level: LevelFilter = level.parse().context("FUELCELL_LOG")?;
        // rmcp logs URLs and whole messages, credentials included.
        let filter = Targets::new().with_default(level).with_target("rmcp", LevelFilter::OFF);
        _ = log.with_max_level(level).finish().with(filter).try_init();
    } else {
        let filter = Targets::new().with_targets(
            ["fuelcell_mcp", "fuelcell::agent", "fuelcell::policy::unmatched"]
                .map(|it| (it, LevelFilter::WARN)),
        );
        _ = log.without_time().with_target(false).finish().with(filter).try_init();
    }
    Ok(())
}
