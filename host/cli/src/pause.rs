//! What becomes of a run that waits for an answer.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fuelcell::{Journal, JournalFile, JournalStore, Pending, PendingReason, Report};

use crate::terminal::{self, inert};
use crate::toolbox::ToolFlags;

/// If the run is paused, says how to go on. Its journal is saved, unless it has a `file` already.
pub async fn keep(report: &Report, file: Option<PathBuf>, flags: &ToolFlags) -> Result<()> {
    let Some(first) = report.pending.first() else { return Ok(()) };
    let file = match file {
        Some(file) => file,
        None => save(report.journal.as_ref().context("the paused run has no journal")?).await?,
    };
    for call @ Pending { id, reason, .. } in &report.pending {
        terminal::note(format_args!("paused at call {id} ({reason}): {}", describe(call)));
    }
    let (likely, others) = answers(first);
    let command = resume_command(&file, flags)?;
    terminal::note(format_args!("to go on: {command} {likely}\n(or {others})"));
    Ok(())
}

/// Writes a journal that was kept in memory to the user's state folder.
async fn save(journal: &Journal) -> Result<PathBuf> {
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

/// The flags that can answer `call`: the likely one, and the others.
fn answers(Pending { id, reason, .. }: &Pending) -> (String, String) {
    match reason {
        PendingReason::Ask => {
            (format!("--approve {id}"), format!("--deny {id}, or --answer {id}=JSON"))
        }
        // A call that may have taken effect must not be repeated by pasting a line.
        PendingReason::Deferred | PendingReason::InDoubt => (
            format!("--answer {id}=JSON"),
            format!("--fail {id}=MESSAGE, or --approve {id} to make the call"),
        ),
    }
}

/// A shell command that works from any folder.
fn resume_command(journal: &Path, flags: &ToolFlags) -> Result<String> {
    let word = |path: &Path| {
        anyhow::Ok(shlex::try_quote(&std::path::absolute(path)?.to_string_lossy())?.into_owned())
    };
    let mut command = format!("fuelcell resume {}", word(journal)?);
    if let Some(tools) = &flags.tools {
        command += &format!(" --tools {}", word(tools)?);
    }
    if let Some(servers) = &flags.mcp {
        // Servers start in the current folder, so from another one the call would land elsewhere.
        command = format!("cd {} && {command} --mcp {}", word(Path::new("."))?, word(servers)?);
    }
    for glob in &flags.trust {
        command += &format!(" --trust {}", shlex::try_quote(glob)?);
    }
    Ok(command)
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
