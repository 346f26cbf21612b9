//! One run's [`JournalStore`], for as long as this process has the run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use fuelcell::{Account, BoxError, Journal, JournalStore, Limit, State};
use tokio::sync::oneshot;

use super::Runs;
use super::outbox::Outbox;
use crate::store::{
    Append, Opening, StateWrite, Status, StatusColumns, Summary, Usage, Write, cut_out,
};

const HEADLINE_CHARS: usize = 80;

pub(super) struct Recording {
    runs: Runs,
    id: Arc<str>,
    pub epoch: i64,
    pub owner: String,
    session: Option<String>,
    /// The columns of the run's row, until it has one.
    opening: Option<Opening>,
    /// Is told once the run has its row, if the run is to be recorded from its start.
    pub on_opened: Option<oneshot::Sender<()>>,
    /// The tools whose calls do nothing but wait for the caller's answer.
    pub deferred: BTreeSet<Arc<str>>,
    read: Option<Read>,
    /// The lines that are not yet written.
    held_back: Vec<String>,
    bytes: i64,
    /// Whether the run counts against its token as paused.
    is_paused: bool,
    pub outbox: Arc<Outbox>,
}

/// What has been read of the journal.
struct Read {
    account: Account,
    state: State,
    max_state_bytes: u64,
}

impl Recording {
    pub fn open(runs: &Runs, id: &str, opening: Opening) -> Self {
        let mut recording = Self::new(runs, id, opening.owner.clone(), opening.session.clone());
        recording.opening = Some(opening);
        recording
    }

    pub fn reopen(runs: &Runs, run: &Summary, epoch: i64) -> Self {
        let mut recording =
            Self::new(runs, &run.run_id, run.origin.owner.clone(), run.session.clone());
        (recording.epoch, recording.bytes) = (epoch, run.origin.bytes);
        recording.is_paused = run.status == Status::Paused;
        recording
    }

    fn new(runs: &Runs, id: &str, owner: String, session: Option<String>) -> Self {
        Self {
            runs: runs.clone(),
            id: id.into(),
            epoch: 0,
            owner,
            session,
            opening: None,
            on_opened: None,
            deferred: BTreeSet::new(),
            read: None,
            held_back: Vec::new(),
            bytes: 0,
            is_paused: false,
            outbox: Outbox::new(runs.0.writer.clone()),
        }
    }

    fn read(&self) -> &Read {
        self.read.as_ref().expect("the journal is previewed before each append")
    }

    /// Whether the lines can be held back, because a crash would lose nothing by it: the run has
    /// made no call, or its only calls under way are the caller's, whose next records follow at
    /// once.
    fn can_wait(&self) -> bool {
        let account = &self.read().account;
        if account.calls().is_empty() {
            return self.opening.is_some() && self.on_opened.is_none();
        }
        account.verdict().is_none()
            && !account.is_parked()
            && account.moving().len() > 0
            && account.moving().all(|call| self.deferred.contains(&call.tool))
    }

    /// Whether the script is about to take its next step on its last open call's result. That step
    /// nearly always ends in another record at once, and nothing outside can happen before that one.
    fn is_between_calls(&self) -> bool {
        let account = &self.read().account;
        self.opening.is_none()
            && account.verdict().is_none()
            && !account.is_parked()
            && !account.is_waiting()
            && account.moving().len() == 0
    }

    fn take_append(&mut self, records: usize) -> Append {
        let record = (records - self.held_back.len()) as i64;
        let (mut lines, mut opening) =
            (std::mem::take(&mut self.held_back).join("\n"), self.opening.take());
        if let Some(opening) = &mut opening {
            (lines, opening.shared) = cut_out(lines, &self.read().state, &self.owner);
        }
        let status_columns = StatusColumns::of(&self.read().account);
        let tools = opening.as_ref().and_then(|it| it.tools.as_ref()).map_or(0, String::len);
        let bytes = (lines.len() + tools) as i64;
        let was_paused =
            std::mem::replace(&mut self.is_paused, status_columns.status == Status::Paused);
        let paused_runs = i64::from(self.is_paused) - i64::from(was_paused);
        self.runs.add_usage(&self.owner, Usage { bytes, paused_runs });
        self.outbox.flags().asks_since =
            (self.is_paused && status_columns.asks > 0).then(Instant::now);
        self.bytes += bytes;
        Append {
            opening,
            record,
            lines,
            records: records as i64,
            bytes: self.bytes,
            status_columns,
        }
    }

    fn state_write(&self) -> Option<StateWrite> {
        let Read { account, state, max_state_bytes } = self.read();
        let session = self.session.as_ref()?;
        let writes = account.verdict()?.ok().filter(|writes| !writes.is_empty())?;
        let stored =
            writes.iter().map(|(key, value)| key.len() + value.map_or(0, |it| it.text().len()));
        self.runs
            .add_usage(&self.owner, Usage { bytes: stored.sum::<usize>() as i64, paused_runs: 0 });
        let (owner, session) = (self.owner.clone(), session.clone());
        Some(StateWrite {
            owner,
            session,
            before: state.clone(),
            writes,
            max_bytes: *max_state_bytes,
        })
    }
}

impl JournalStore for Recording {
    fn preview(&mut self, journal: &Journal) {
        if let Some(read) = &mut self.read {
            return read.account.catch_up(journal);
        }
        let (state, max_state_bytes) = (journal.state().clone(), journal.limit(Limit::StateBytes));
        self.read = Some(Read { account: Account::of(journal), state, max_state_bytes });
        if let Some(opening) = &mut self.opening {
            let words =
                journal.script().split_whitespace().flat_map(|word| word.chars().chain([' ']));
            let shown = words.map(|c| if fuelcell::is_invisible(c) { '\u{fffd}' } else { c });
            opening.headline = String::from_iter(shown.take(HEADLINE_CHARS)).trim_end().into();
        }
    }

    async fn append(&mut self, index: usize, lines: Vec<String>) -> Result<(), BoxError> {
        let records = index + lines.len();
        self.held_back.extend(lines);
        let is_between_calls = self.is_between_calls();
        let append = (!self.can_wait()).then(|| self.take_append(records));
        let state = self.state_write();
        self.outbox.flags().is_parked = self.read().account.is_parked();
        if append.is_none() && state.is_none() {
            return Ok(());
        }
        let write =
            Write { run: Arc::clone(&self.id), epoch: self.epoch, append, state, releases: false };
        if is_between_calls {
            return self.outbox.delay(write).await;
        }
        self.outbox.send(write).await?;
        self.on_opened.take().map(|opened| opened.send(()));
        Ok(())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let has_ended = self.read.as_ref().is_some_and(|read| read.account.verdict().is_some());
        let is_settled = has_ended && !self.outbox.flags().is_behind;
        self.runs.forget(&self.id, &self.outbox);
        if self.opening.is_none() && !is_settled {
            drop(self.runs.0.writer.send(Write::release(Arc::clone(&self.id), self.epoch)));
        }
    }
}
