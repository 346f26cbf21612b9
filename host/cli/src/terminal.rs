//! Everything that is printed goes through here, so that a script's text stays text.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use serde::Serialize;

/// Spells out each character that a terminal would obey, in the form that JSON uses.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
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
    writeln!(io::stdout(), "{}", escape_controls(text))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(print(&serde_json::to_string(value)?)?)
}

/// Prints columns, with each cell on one line.
#[cfg(feature = "service")]
pub fn print_table<const N: usize>(
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let mut table = tabwriter::TabWriter::new(io::stdout());
    for row in [heading.map(String::from)].into_iter().chain(rows) {
        writeln!(table, "{}", row.map(|cell| spelt_out(&cell.replace('\t', " "))).join("\t"))?;
    }
    Ok(table.flush()?)
}

/// `text` on one line, with each invisible character spelt out, for a person who is to rule on it.
#[cfg(feature = "service")]
pub fn spelt_out(text: &str) -> String {
    let shown = |c: char| match c != '\t' && fuelcell::is_invisible(c) {
        true => c.escape_unicode().to_string(),
        false => c.into(),
    };
    text.chars().map(shown).collect()
}

/// Prints a line to standard error. There is nowhere to report a failure to.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escape_controls(&text.to_string()));
}

/// Standard error for the log, which writes each event whole.
pub struct Log;

impl Write for Log {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(escape_controls(&String::from_utf8_lossy(event)).as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}
