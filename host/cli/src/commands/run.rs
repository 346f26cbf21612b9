use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use fuelcell::{CancellationToken, JournalFile, PendingReason, Report, Sandbox};

use super::{block_on, cancel_on_ctrl_c};
use crate::input::{Script, ScriptArg};
use crate::output::Format;
use crate::sandbox::SandboxFlags;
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
        let create = |path: PathBuf| {
            let file = JournalFile::create(&path)
                .with_context(|| format!("cannot make the journal {}", path.display()))?;
            anyhow::Ok((file, path))
        };
        let journal = self.flags.journal.clone().map(create).transpose()?;
        let begin = |sandbox: &Sandbox| {
            self.flags.seed.into_iter().fold(sandbox.run(&*script.text), fuelcell::Run::seed)
        };
        block_on(self.flags.attend(&script, journal, begin))
    }
}

impl RunFlags {
    /// Sees a run to its report, asking the person at the terminal for approvals if there is one.
    pub async fn attend(
        &self,
        script: &Script,
        journal: Option<(JournalFile, PathBuf)>,
        begin: impl FnOnce(&Sandbox) -> fuelcell::Run,
    ) -> Result<Status> {
        let toolbox = self.tools.load()?;
        let sandbox = self.sandbox.builder()?.build()?;
        let (file, path) = journal.unzip();
        let cancel = cancel_on_ctrl_c();
        let mut run = begin(&sandbox);
        let report = loop {
            run = toolbox.equip(run.cancel_on(cancel.clone()), None).await;
            run = file.iter().cloned().fold(run, fuelcell::Run::journal);
            let report = self.format.follow(run).await?;
            match self.ask(&sandbox, &report, &cancel).await? {
                Some(resumed) => run = resumed,
                None => break report,
            }
        };
        pause::keep(&report, path, &self.tools).await?;
        let status = self.format.show(&report, script);
        toolbox.close().await;
        status
    }

    /// The run with the person's answers. `None` if there is nothing to ask or nobody answers.
    async fn ask(
        &self,
        sandbox: &Sandbox,
        report: &Report,
        cancel: &CancellationToken,
    ) -> Result<Option<fuelcell::Run>> {
        let asks: Vec<_> =
            report.pending.iter().filter(|call| call.reason == PendingReason::Ask).collect();
        let can_ask = !asks.is_empty() && self.format.is_text() && terminal::is_interactive();
        let Some(journal) = report.journal.as_ref().filter(|_| can_ask) else { return Ok(None) };
        let mut run = sandbox.resume(journal.clone());
        for call in asks {
            let answer = cancel.run_until_cancelled(pause::confirm(call)).await;
            run = match answer.transpose()?.flatten() {
                Some(true) => run.approve(call.id),
                Some(false) => run.deny(call.id),
                None => {
                    // This ends the line of the question.
                    terminal::note("");
                    return Ok(None);
                }
            };
        }
        Ok(Some(run))
    }
}
