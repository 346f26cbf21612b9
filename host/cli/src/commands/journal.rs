use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use clap::Args;
use fuelcell::{Journal, JournalFile, Json, Run, Sandbox};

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
        let mut ids = [&self.approve[..], &self.deny].concat();
        ids.extend(self.answer.iter().map(|(id, _)| id).chain(self.fail.iter().map(|(id, _)| id)));
        ids.sort_unstable();
        ensure!(ids.windows(2).all(|pair| pair[0] != pair[1]), "give each call one answer");

        let (file, journal) =
            JournalFile::open(&self.path).with_context(|| cannot_open(&self.path))?;
        check_flags(&self.flags, &self.path, &journal)?;
        let script = script(&journal);
        let begin = |sandbox: &Sandbox| {
            let mut run = sandbox.resume(journal);
            run = if self.approve_all { run.approve_all() } else { run };
            run = self.approve.into_iter().fold(run, Run::approve);
            run = self.deny.into_iter().fold(run, Run::deny);
            run = self.fail.iter().fold(run, |run, (id, message)| run.fail(*id, message));
            self.answer.into_iter().fold(run, |run, (id, result)| run.answer(id, result))
        };
        block_on(self.flags.attend(&script, Some((file, self.path)), begin))
    }
}

impl Replay {
    pub fn execute(self) -> Result<Status> {
        let journal = JournalFile::read(&self.path).with_context(|| cannot_open(&self.path))?;
        check_flags(&self.flags, &self.path, &journal)?;
        let (script, format) = (script(&journal), self.flags.format);
        let sandbox = self.flags.sandbox.builder()?.build()?;
        if format.is_text() {
            journal.timeline().try_for_each(|line| terminal::print(&line))?;
        }
        block_on(async {
            let run = sandbox.replay(journal).cancel_on(cancel_on_ctrl_c());
            let report = format.follow(run).await?;
            pause::keep(&report, Some(self.path), &self.flags.tools).await?;
            format.show(&report, &script)
        })
    }
}

/// A flag may repeat what the journal says. One that differs would have no effect, and is refused.
fn check_flags(flags: &RunFlags, path: &Path, journal: &Journal) -> Result<()> {
    fn check<T: PartialEq + Display>(flag: &str, given: Option<T>, kept: T) -> Result<()> {
        let agrees = given.is_none_or(|given| given == kept);
        ensure!(agrees, "--{flag} cannot change: the run keeps {kept}, which it started with");
        Ok(())
    }
    let real = |path: &Path| path.canonicalize().as_deref().unwrap_or(path).display().to_string();
    check("journal", flags.journal.as_deref().map(real), real(path))?;
    check("level", flags.sandbox.level, journal.level())?;
    check("seed", flags.seed.map(u128::from), journal.seed())?;
    flags.sandbox.limits.0.iter().try_for_each(|&(limit, value)| {
        check(&limit.flag(), Some(limit.in_range(value)), journal.limit(limit))
    })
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
