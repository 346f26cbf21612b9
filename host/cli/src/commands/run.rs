use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use fuelcell::{JournalFile, PendingReason, Sandbox};

use super::{block_on, cancel_on_ctrl_c};
use crate::args::SandboxFlags;
use crate::input::{Script, ScriptArg};
use crate::output::Format;
use crate::toolbox::ToolFlags;
use crate::{Status, pause, terminal};

/// Runs one script
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell run examples/team.js --tools examples/tools.json")]
pub struct Run {
    #[command(flatten)]
    script: ScriptArg,
    /// Fix the script's random numbers
    #[arg(long)]
    seed: Option<u64>,
    /// Record the run in a new file, for `resume` and `replay`
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    #[command(flatten)]
    attendance: Attendance,
}

/// What `run` and `resume` both need to see a run through.
#[derive(Args)]
pub struct Attendance {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    pub sandbox: SandboxFlags,
}

impl Run {
    pub fn execute(self) -> Result<Status> {
        let script = self.script.load()?;
        let journal = || {
            let Some(path) = self.journal else { return Ok(None) };
            let file = JournalFile::create(&path)
                .with_context(|| format!("cannot make the journal {}", path.display()))?;
            Ok(Some((file, path)))
        };
        let begin = |sandbox: &Sandbox| {
            self.seed.into_iter().fold(sandbox.run(&*script.text), fuelcell::Run::seed)
        };
        block_on(self.attendance.attend(&script, journal, begin))
    }
}

impl Attendance {
    /// Sees a run to its report, asking the person at the terminal for approvals if there is one.
    /// `journal` is called last, so that a faulty flag leaves no empty file behind.
    pub async fn attend(
        &self,
        script: &Script,
        journal: impl FnOnce() -> Result<Option<(JournalFile, PathBuf)>>,
        begin: impl FnOnce(&Sandbox) -> fuelcell::Run,
    ) -> Result<Status> {
        let toolbox = self.tools.load()?;
        let sandbox = self.sandbox.builder()?.build()?;
        let (file, path) = journal()?.unzip();
        let cancel = cancel_on_ctrl_c();
        let mut run = begin(&sandbox);
        let report = 'attend: loop {
            run = file.iter().cloned().fold(toolbox.equip(run, None), fuelcell::Run::journal);
            let report = self.format.follow(run.cancel_on(cancel.clone())).await?;
            let asks: Vec<_> =
                report.pending.iter().filter(|call| call.reason == PendingReason::Ask).collect();
            let can_ask = !asks.is_empty() && self.format.is_text() && terminal::is_interactive();
            let Some(journal) = report.journal.clone().filter(|_| can_ask) else { break report };
            run = sandbox.resume(journal);
            for call in asks {
                run = match cancel
                    .run_until_cancelled(pause::confirm(call))
                    .await
                    .transpose()?
                    .flatten()
                {
                    Some(true) => run.approve(call.id),
                    Some(false) => run.deny(call.id),
                    None => break 'attend report,
                };
            }
        };
        if let Some(journal) = report.journal.as_ref().filter(|_| report.is_paused()) {
            let path = match path {
                Some(path) => path,
                None => pause::save(journal).await?,
            };
            pause::announce(&report.pending, &path, &self.tools.words());
        }
        self.format.show(&report, script)
    }
}
