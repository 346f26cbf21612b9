use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use clap::Args;
use fuelcell::{Journal, JournalFile, Json, Ruling, Run, RunHandle, Sandbox};

use super::run::RunFlags;
use super::{block_on, cancel_on_ctrl_c};
use crate::input::Script;
use crate::{Status, pause, terminal};

/// Goes on with a paused or interrupted run
#[derive(Args)]
#[command(
    after_help = "Example:\n  fuelcell resume team.journal --tools examples/tools.json --approve 1"
)]
pub struct Resume {
    #[arg(value_name = "JOURNAL")]
    path: PathBuf,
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
    #[arg(long, value_name = "ID=JSON", value_parser = parse_reply::<Json>)]
    answer: Vec<(u32, Json)>,
    /// Give a pending call a tool's failure (repeatable)
    #[arg(long, value_name = "ID=MESSAGE", value_parser = parse_reply::<String>)]
    fail: Vec<(u32, String)>,
    #[command(flatten)]
    flags: RunFlags,
}

/// Runs a journal again with no tools, and prints its timeline and report
#[derive(Args)]
#[command(
    after_help = "It takes the flags of `run`, and uses no tool or policy that they name.\n\n\
                        Example:\n  fuelcell replay team.journal"
)]
pub struct Replay {
    #[arg(value_name = "JOURNAL")]
    path: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

impl Resume {
    pub fn execute(self) -> Result<Status> {
        let (file, journal) =
            JournalFile::open(&self.path).with_context(|| cannot_open(&self.path))?;
        check_journal_flag(&self.flags, &self.path)?;
        let state_file = self.flags.state_file()?.map(|file| file.late(journal.has_ended()));
        let (script, state) = (script(&journal), journal.state().clone());
        let rulings = (self.approve.into_iter().map(Ruling::approve))
            .chain(self.deny.into_iter().map(Ruling::deny))
            .chain(self.answer.into_iter().map(|(id, result)| Ruling::answer(id, result)))
            .chain(self.fail.into_iter().map(|(id, message)| Ruling::fail(id, message)));
        let begin = |sandbox: &Sandbox| {
            let run = self.flags.sandbox.with_fixed_settings(sandbox.resume(journal).journal(file));
            let run = rulings.map(pause::signed).fold(run, Run::rule);
            if self.approve_all { run.approve_all() } else { run }
        };
        let state = state_file.map(|file| (file, &state));
        block_on(self.flags.complete(&script, Some(&self.path), state, begin))
    }
}

impl Replay {
    pub fn execute(self) -> Result<Status> {
        let journal = JournalFile::read(&self.path).with_context(|| cannot_open(&self.path))?;
        check_journal_flag(&self.flags, &self.path)?;
        let (script, format) = (script(&journal), self.flags.format);
        let sandbox = self.flags.sandbox.builder()?.build()?;
        if format.is_text() {
            journal.timeline().try_for_each(|line| terminal::print(&line))?;
        }
        block_on(async {
            let run = self.flags.sandbox.with_fixed_settings(sandbox.replay(journal));
            let run =
                self.flags.seed.into_iter().fold(run, Run::seed).cancel_on(cancel_on_ctrl_c());
            let report = format.follow(run, RunHandle::report).await?;
            let files =
                pause::Files { journal: Some(&self.path), state: self.flags.state.as_deref() };
            pause::keep(&report, files, &self.flags.tools).await?;
            format.show(&report, &script)
        })
    }
}

/// Refuses a `--journal` that names another file. It may repeat the journal's path, as a command
/// that was copied from `run` does.
fn check_journal_flag(flags: &RunFlags, path: &Path) -> Result<()> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    ensure!(
        flags.journal.as_deref().is_none_or(|given| real(given) == real(path)),
        "--journal cannot change: the run keeps {}, which it started with",
        real(path).display()
    );
    Ok(())
}

fn script(journal: &Journal) -> Script {
    Script { name: "<script>".into(), text: journal.script().into() }
}

fn cannot_open(journal: &Path) -> String {
    format!("cannot open {}", journal.display())
}

fn parse_reply<T: FromStr<Err: Into<anyhow::Error>>>(text: &str) -> Result<(u32, T)> {
    let (id, reply) = text.split_once('=').context("expected an id, `=` and the reply")?;
    Ok((id.parse()?, reply.parse().map_err(Into::into)?))
}
