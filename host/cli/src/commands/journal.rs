use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use fuelcell::{Journal, JournalFile, Json, Run, Sandbox};

use super::block_on;
use super::run::Attendance;
use crate::args::SandboxFlags;
use crate::input::Script;
use crate::output::Format;
use crate::output::show_line;
use crate::{Status, terminal};

/// Goes on with a paused or interrupted run
#[derive(Args)]
#[command(
    after_help = "Example:\n  fuelcell resume team.journal --tools examples/tools.json --approve 1"
)]
pub struct Resume {
    journal: PathBuf,
    /// Let a pending call start, or start again if it is in doubt (repeatable)
    #[arg(long, value_name = "ID")]
    approve: Vec<u32>,
    /// Approve every call that is pending for the reason `ask`
    #[arg(long)]
    approve_all: bool,
    /// Reject a pending call in the script (repeatable)
    #[arg(long, value_name = "ID")]
    deny: Vec<u32>,
    /// Give a pending call its result (repeatable)
    #[arg(long, value_name = "ID=JSON", value_parser = parse_answer)]
    answer: Vec<(u32, Json)>,
    #[command(flatten)]
    attendance: Attendance,
}

/// Runs a journal again with no tools, and prints its timeline and report
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell replay team.journal")]
pub struct Replay {
    journal: PathBuf,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

impl Resume {
    pub fn execute(self) -> Result<Status> {
        let mut ids: Vec<_> = self
            .approve
            .iter()
            .chain(&self.deny)
            .chain(self.answer.iter().map(|(id, _)| id))
            .collect();
        ids.sort_unstable();
        ensure!(ids.windows(2).all(|pair| pair[0] != pair[1]), "give each call one answer");
        ensure!(
            self.attendance.sandbox.limits.0.is_empty(),
            "a run keeps the limits that it started with"
        );

        let (file, journal) =
            JournalFile::open(&self.journal).with_context(|| cannot_open(&self.journal))?;
        let script = script(&journal);
        let begin = |sandbox: &Sandbox| {
            let mut run = sandbox.resume(journal);
            run = if self.approve_all { run.approve_all() } else { run };
            run = self.approve.into_iter().fold(run, Run::approve);
            run = self.deny.into_iter().fold(run, Run::deny);
            self.answer.into_iter().fold(run, |run, (id, result)| run.answer(id, result))
        };
        block_on(self.attendance.attend(&script, || Ok(Some((file, self.journal))), begin))
    }
}

impl Replay {
    pub fn execute(self) -> Result<Status> {
        let journal =
            JournalFile::read(&self.journal).with_context(|| cannot_open(&self.journal))?;
        let script = script(&journal);
        let sandbox = self.sandbox.builder()?.build()?;
        block_on(async {
            let report = sandbox.replay(journal.clone()).await;
            if self.format.is_text() {
                journal.timeline().try_for_each(|line| terminal::print(&line))?;
                report.console.iter().try_for_each(show_line)?;
            }
            self.format.show(&report, &script)
        })
    }
}

fn script(journal: &Journal) -> Script {
    Script { name: "<script>".into(), text: journal.script().into() }
}

fn cannot_open(journal: &Path) -> String {
    format!("cannot open {}", journal.display())
}

fn parse_answer(text: &str) -> Result<(u32, Json)> {
    let (id, json) = text.split_once('=').context("expected ID=JSON")?;
    Ok((id.parse()?, json.parse()?))
}
