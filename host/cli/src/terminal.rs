//! Everything that is printed goes through here, so that a script's text stays text.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// Spells out each character that a terminal would obey, in the form that JSON uses.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_active = |(at, c): (usize, char)| match c {
        '\n' | '\t' => false,
        '\r' => !text[at..].starts_with("\r\n"),
        // Direction overrides reorder what a person reads.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => c.is_control(),
    };
    if !text.char_indices().any(is_active) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if is_active((at, c)) { shown += &format!("\\u{:04x}", c as u32) } else { shown.push(c) }
    }
    shown.into()
}

/// Prints a line to standard output.
pub fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", inert(text))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(print(&serde_json::to_string(value)?)?)
}

/// Prints a line to standard error. There is nowhere to report a failure to.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", inert(&text.to_string()));
}

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn start_logging() -> Result<()> {
    if let Ok(level) = std::env::var("FUELCELL_LOG") {
        let level: LevelFilter = level.parse().context("FUELCELL_LOG")?;
        // rmcp logs URLs and whole messages, credentials included.
        let filter = Targets::new().with_default(level).with_target("rmcp", LevelFilter::OFF);
        let log = tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr);
        log.finish().with(filter).init();
    }
    Ok(())
}

/// Shows which MCP servers fail, unless a log has been started.
pub fn log_mcp_warnings() {
    let log = tracing_subscriber::fmt().without_time().with_target(false).with_writer(io::stderr);
    _ = log.finish().with(Targets::new().with_target("fuelcell_mcp", LevelFilter::WARN)).try_init();
}
