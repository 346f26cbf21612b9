//! The log on standard error.

use anyhow::{Context, Result};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry};

/// Starts the log, unless it has been started. Without `FUELCELL_LOG`, it shows only what goes
/// wrong with MCP servers and the store, and which globs match no tool.
pub fn start() -> Result<()> {
    start_with(None)
}

/// As [`start`], with a layer that has a filter of its own.
pub fn start_with(export: Option<Box<dyn Layer<Registry> + Send + Sync>>) -> Result<()> {
    let log = tracing_subscriber::fmt::layer().with_writer(|| crate::terminal::Log);
    let log = if let Ok(level) = std::env::var("FUELCELL_LOG") {
        let level: LevelFilter = level.parse().context("FUELCELL_LOG")?;
        // rmcp's log is off, since it has URLs and whole messages, credentials included.
        let filter = Targets::new().with_default(level).with_target("rmcp", LevelFilter::OFF);
        log.with_filter(filter).boxed()
    } else {
        let warned =
            ["fuelcell_mcp", "fuelcell_service", "fuelcell::agent", "fuelcell::policy::unmatched"];
        let filter = Targets::new().with_targets(warned.map(|it| (it, LevelFilter::WARN)));
        log.without_time().with_target(false).with_filter(filter).boxed()
    };
    _ = tracing_subscriber::registry()
        .with(Vec::from_iter(export.into_iter().chain([log])))
        .try_init();
    Ok(())
}
