//! What becomes of a run that waits for an answer.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fuelcell::{
    ErrorCode, Journal, JournalFile, JournalStore, Json, Pending, PendingReason, Report, Ruling,
    RunError,
};

use crate::terminal;
use crate::toolbox::ToolFlags;
use crate::user::{make_private_folder, state_folder, user};

/// The files that the command which resumes a run is to name.
#[derive(Default)]
pub struct Files<'a> {
    pub journal: Option<&'a Path>,
    pub state: Option<&'a Path>,
}

/// As [`keep`], and makes a run that cannot be kept a failure. Its report still lists its calls.
pub async fn keep_or_fail(
    report: &mut Report,
    files: Files<'_>,
    flags: &ToolFlags,
) -> Option<PathBuf> {
    keep(report, files, flags).await.unwrap_or_else(|error| {
        report.fail(RunError::new(ErrorCode::InternalError, format!("{error:#}")));
        None
    })
}

/// If the run is paused, says how to go on and gives its journal's file, which is made if there is none.
pub async fn keep(report: &Report, files: Files<'_>, flags: &ToolFlags) -> Result<Option<PathBuf>> {
    let Some(first) = report.pending.first() else { return Ok(None) };
    let journal = match files.journal {
        Some(file) => file.to_owned(),
        None => save(report.journal.as_ref().context("the paused run has no journal")?).await?,
    };
    for call @ Pending { id, reason, .. } in &report.pending {
        terminal::note(format_args!("paused at call {id} ({reason}): {}", describe(call)));
    }
    let (likely, others) = answers(first);
    let command = resume_command(&journal, files.state, flags)?;
    terminal::note(format_args!("to go on: {command} {likely}\n(or {others})"));
    Ok(Some(journal))
}

/// Writes a journal that was kept in memory to the user's state folder.
async fn save(journal: &Journal) -> Result<PathBuf> {
    let folder = state_folder()?;
    let path = folder.join(journal.run_id()).with_extension("journal");
    let saved = async {
        make_private_folder(&folder)?;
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

/// The shell command that resumes the run, which works from any folder.
fn resume_command(journal: &Path, state: Option<&Path>, flags: &ToolFlags) -> Result<String> {
    let word = |path: &Path| {
        anyhow::Ok(shlex::try_quote(&std::path::absolute(path)?.to_string_lossy())?.into_owned())
    };
    let mut command = format!("fuelcell resume {}", word(journal)?);
    for (flag, file) in [("tools", flags.tools.as_deref()), ("state", state)] {
        if let Some(file) = file {
            command += &format!(" --{flag} {}", word(file)?);
        }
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

/// Asks the person at the terminal about each call that needs an approval. `None` if they close
/// the input instead of answering.
pub async fn ask(pending: &[Pending]) -> Option<Vec<Ruling>> {
    let mut rulings = Vec::new();
    for call in pending.iter().filter(|call| call.reason == PendingReason::Ask) {
        write!(std::io::stderr(), "Allow {}? [y/N] ", describe(call)).ok()?;
        let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next());
        let is_yes = matches!(&*answer.await.ok()??.ok()?.trim().to_lowercase(), "y" | "yes");
        rulings.push(signed(if is_yes { Ruling::approve(call.id) } else { Ruling::deny(call.id) }));
    }
    Some(rulings)
}

/// The ruling, in the name of the user who runs this command.
pub fn signed(ruling: Ruling) -> Ruling {
    user().into_iter().fold(ruling, Ruling::by)
}

/// A call as one line with nothing hidden, so that a script can fake neither a question nor its
/// text.
pub fn describe(call: &Pending) -> String {
    let tool = Json::new(&call.tool).expect("it is text").visible();
    format!("{} {}", &tool[1..tool.len() - 1], call.args.visible())
}
