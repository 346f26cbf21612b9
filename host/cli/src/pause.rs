//! What becomes of a run that waits for an answer.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fuelcell::{Journal, JournalFile, JournalStore, Pending, PendingReason};

use crate::terminal::{self, inert};

/// Writes a journal that was kept in memory to the user's state folder.
pub async fn save(journal: &Journal) -> Result<PathBuf> {
    let state =
        dirs::state_dir().or_else(dirs::data_local_dir).context("there is no state folder")?;
    let folder = state.join("fuelcell");
    let path = folder.join(journal.run_id()).with_extension("journal");
    let saved = async {
        std::fs::create_dir_all(&folder)?;
        let appended = JournalFile::create(&path)?.append(0, journal.lines().collect()).await;
        appended.map_err(anyhow::Error::from_boxed)
    };
    saved.await.with_context(|| format!("cannot save the paused run to {}", path.display()))?;
    Ok(path)
}

/// Lists the pending calls on standard error, with the command that goes on.
pub fn announce(pending: &[Pending], journal: &Path, tool_flags: &[String]) {
    for call in pending {
        terminal::note(format_args!(
            "paused at call {} ({}): {}",
            call.id,
            call.reason,
            describe(call)
        ));
    }
    let flags: String = tool_flags.iter().map(|word| format!(" {word}")).collect();
    let Some(Pending { id, reason, .. }) = pending.first() else { return };
    // A call that may have taken effect must not be repeated by pasting a line.
    let (likely, others) = match reason {
        PendingReason::Ask => {
            (format!("--approve {id}"), format!("--deny {id}, or --answer {id}=JSON"))
        }
        PendingReason::Deferred | PendingReason::InDoubt => (
            format!("--answer {id}=JSON"),
            format!("--fail {id}=MESSAGE, or --approve {id} to make the call"),
        ),
    };
    let journal = path_word(journal);
    // Servers start in the current folder, so from another one the call would land elsewhere.
    let has_servers = tool_flags.iter().any(|word| word == "--mcp");
    let folder = std::env::current_dir().ok().filter(|_| has_servers);
    let cd = folder.map(|folder| format!("cd {} && ", path_word(&folder))).unwrap_or_default();
    terminal::note(format_args!(
        "to go on: {cd}fuelcell resume {journal}{flags} {likely}\n(or {others})"
    ));
}

/// Asks the person at the terminal. `None` if they close the input instead of answering.
pub async fn confirm(call: &Pending) -> Result<Option<bool>> {
    write!(std::io::stderr(), "Allow {}? [y/N] ", inert(&describe(call)))?;
    let answer =
        tokio::task::spawn_blocking(|| std::io::stdin().lines().next().transpose()).await??;
    Ok(answer.map(|answer| matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")))
}

/// On one line, so that a script cannot fake a second question.
fn describe(call: &Pending) -> String {
    format!("{} {}", call.tool.escape_debug(), call.args)
}

/// A path as one word of a shell command that works from any folder.
pub fn path_word(path: &Path) -> String {
    shell_word(&std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy())
}

pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-:".contains(c);
    if text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
