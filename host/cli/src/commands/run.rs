use std::cell::Cell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use fuelcell::{CancellationToken, JournalFile, Report, RunHandle, Sandbox, State};

use super::{block_on, cancel_on_ctrl_c};
use crate::diagnostics::as_usage_error;
use crate::input::{Script, ScriptArg};
use crate::output::Format;
use crate::sandbox::SandboxFlags;
use crate::state::StateFile;
use crate::toolbox::ToolFlags;
use crate::{Status, pause, terminal};

/// Runs one script
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell run examples/team.js --tools examples/tools.json")]
pub struct Run {
    #[command(flatten)]
    script: ScriptArg,
    #[command(flatten)]
    flags: RunFlags,
}

/// The flags that `run`, `resume` and `replay` share.
#[derive(Args)]
pub struct RunFlags {
    /// Fix the script's random numbers
    #[arg(long)]
    pub seed: Option<u64>,
    /// The file of the run's journal: `run` makes it, for `resume` and `replay`
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// The JSON file of what scripts `store` and `load`, which a run that succeeds updates
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub sandbox: SandboxFlags,
}

impl Run {
    pub fn execute(self) -> Result<Status> {
        let script = self.script.load()?;
        let state_file = self.flags.state_file()?;
        let state = state_file.as_ref().map(StateFile::read).transpose()?.unwrap_or_default();
        let path = self.flags.journal.as_deref();
        let create = |path: &Path| {
            JournalFile::create(path)
                .with_context(|| format!("cannot make the journal {}", path.display()))
        };
        let file = path.map(create).transpose()?;
        let begin = |sandbox: &Sandbox| {
            let run = sandbox.run(&*script.text).state(state.clone());
            file.into_iter().fold(run, fuelcell::Run::journal)
        };
        block_on(self.flags.complete(&script, path, state_file.map(|file| (file, &state)), begin))
    }
}

impl RunFlags {
    pub fn state_file(&self) -> Result<Option<StateFile>> {
        self.state.as_deref().map(StateFile::at).transpose()
    }

    /// Drives a run with the flags' tools to its report, and keeps its state, or the run if it
    /// pauses. `state` is the file to update, and what the run started with.
    pub async fn complete(
        &self,
        script: &Script,
        journal: Option<&Path>,
        state: Option<(StateFile, &State)>,
        begin: impl FnOnce(&Sandbox) -> fuelcell::Run,
    ) -> Result<Status> {
        let toolbox = self.tools.load()?;
        let sandbox = self.sandbox.builder()?.build()?;
        let ctrl_c = cancel_on_ctrl_c();
        let status = async {
            let run = self.seed.into_iter().fold(begin(&sandbox), fuelcell::Run::seed);
            let tools = toolbox.gather(&sandbox, Some(&run), None, &ctrl_c).await;
            let run = toolbox.equip(run, tools.map_err(as_usage_error)?);
            if ctrl_c.is_cancelled() {
                run.cancel_token().cancel();
            }
            let mut report =
                self.format.follow(run, async |run| self.attend(run, &ctrl_c).await).await?;
            let files = pause::Files { journal, state: self.state.as_deref() };
            pause::keep_or_fail(&mut report, files, &self.tools).await;
            if state.is_none() && !report.writes.is_empty() && self.format.is_text() {
                terminal::note("warning: what the script stored is not kept without --state");
            }
            let saved = state.map_or(Ok(()), |(file, before)| file.update(before, &report.writes));
            saved.and(self.format.show(&report, script))
        };
        let status = status.await;
        toolbox.close().await;
        status
    }

    /// Asks the person at the terminal for approvals, if there is one. Ctrl-C cancels the run, but
    /// at a question it leaves the run paused.
    async fn attend(&self, run: &RunHandle, ctrl_c: &CancellationToken) -> Report {
        let can_ask = self.format.is_text() && terminal::is_interactive();
        let is_at_question = &Cell::new(false);
        let attended = run.attend(|pending| async move {
            can_ask.then(|| is_at_question.set(true))?;
            let Some(rulings) = ctrl_c.run_until_cancelled(pause::ask(&pending)).await.flatten()
            else {
                // This ends the line of the question.
                terminal::note("");
                return None;
            };
            is_at_question.set(false);
            Some(rulings)
        });
        let mut attended = std::pin::pin!(attended);
        if let Some(report) = ctrl_c.run_until_cancelled(&mut attended).await {
            return report;
        }
        if !is_at_question.get() {
            run.cancel();
        }
        attended.await
    }
}
