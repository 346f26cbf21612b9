//! One run's [`JournalStore`], for as long as this process has the run.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fuelcell::{Account, BoxError, Journal, JournalStore, Limit, RunError, State};

use tokio::sync::oneshot;

use super::Runs;
use crate::store::{
    Append, Opening, Standing, StateWrite, Summary, Write, Written, after, cut_out,
};

const HEADLINE_CHARS: usize = 80;

pub(super) struct Ledger {
    runs: Runs,
    id: Arc<str>,
    pub epoch: i64,
    pub owner: String,
    session: Option<String>,
    /// Present until the run has a row.
    opening: Option<Opening>,
    /// Present if the run is to be recorded from its start, until it hears that this is done.
    pub on_opened: Option<oneshot::Sender<()>>,
    /// The tools whose calls do nothing but wait for the caller's answer.
    pub deferred: BTreeSet<Arc<str>>,
    read: Option<Read>,
    /// The lines that are not yet written.
    held_back: Vec<String>,
    bytes: i64,
    pub news: Arc<News>,
}

/// What has been read of the journal.
struct Read {
    account: Account,
    state: State,
    max_state_bytes: u64,
}

/// What the ledger tells the rest of the process.
#[derive(Default)]
pub(super) struct News(Mutex<Flags>);

#[derive(Default)]
pub(super) struct Flags {
    /// This process has written to the run's row.
    pub is_recorded: bool,
    pub is_parked: bool,
    /// The ledger is gone.
    pub is_closed: bool,
    /// The last write has not been stored, and once the ledger is closed never will be.
    pub is_behind: bool,
    /// Takes the place of the journal's verdict.
    pub failure: Option<Box<RunError>>,
}

impl News {
    pub fn get(&self) -> MutexGuard<'_, Flags> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ledger {
    pub fn open(runs: &Runs, id: &str, opening: Opening) -> Self {
        let mut ledger = Self::new(runs, id, opening.owner.clone(), opening.session.clone());
        ledger.bytes = opening.tools.as_ref().map_or(0, String::len) as i64;
        ledger.opening = Some(opening);
        ledger
    }

    pub fn reopen(runs: &Runs, run: &Summary, epoch: i64) -> Self {
        let mut ledger =
            Self::new(runs, &run.run_id, run.origin.owner.clone(), run.session.clone());
        (ledger.epoch, ledger.bytes) = (epoch, run.origin.bytes);
        ledger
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
            news: Arc::default(),
        }
    }

    fn read(&self) -> &Read {
        self.read.as_ref().expect("the journal is previewed before each append")
    }

    /// Lines can wait while a crash would lose nothing by it: the run has made no call, or its only
    /// calls under way are the caller's, whose next records follow at once.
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

    fn take_append(&mut self, records: usize) -> Append {
        let record = (records - self.held_back.len()) as i64;
        let (mut lines, mut opening) =
            (std::mem::take(&mut self.held_back).join("\n"), self.opening.take());
        if let Some(opening) = &mut opening {
            (lines, opening.shared) = cut_out(lines, &self.read().state, &self.owner);
        }
        self.bytes += lines.len() as i64;
        self.runs.count_stored(&self.owner, lines.len());
        let standing = Standing::of(&self.read().account);
        Append { opening, record, lines, records: records as i64, bytes: self.bytes, standing }
    }

    fn state_write(&self) -> Option<StateWrite> {
        let Read { account, state, max_state_bytes } = self.read();
        let session = self.session.as_ref()?;
        let writes = account.verdict()?.ok().filter(|writes| !writes.is_empty())?;
        let stored =
            writes.iter().map(|(key, value)| key.len() + value.map_or(0, |it| it.text().len()));
        self.runs.count_stored(&self.owner, stored.sum());
        let (owner, session) = (self.owner.clone(), session.clone());
        Some(StateWrite {
            owner,
            session,
            before: state.clone(),
            writes,
            max_bytes: *max_state_bytes,
        })
    }

    fn write(&self) -> Write {
        let (run, expires) = (Arc::clone(&self.id), after(self.runs.0.keep));
        Write { run, epoch: self.epoch, expires, append: None, state: None, releases: false }
    }
}

impl JournalStore for Ledger {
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
        let append = (!self.can_wait()).then(|| self.take_append(records));
        let state = self.state_write();
        self.news.get().is_parked = self.read().account.is_parked();
        if append.is_none() && state.is_none() {
            return Ok(());
        }
        self.news.get().is_behind = true;
        match self.runs.0.writer.send(Write { append, state, ..self.write() }).await? {
            Written::Stored(failure) => {
                let mut news = self.news.get();
                (news.is_behind, news.failure) = (false, failure);
                news.is_recorded = self.opening.is_none();
                self.on_opened.take().map(|opened| opened.send(()));
                Ok(())
            }
            Written::Overtaken => Err("another process or request has the run".into()),
            Written::Failed(error) => {
                tracing::error!("run {} could not be written: {error}", self.id);
                Err(error.into())
            }
        }
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        let has_ended = self.read.as_ref().is_some_and(|read| read.account.verdict().is_some());
        let is_settled = has_ended && !self.news.get().is_behind;
        self.runs.forget(&self.id, &self.news);
        if self.opening.is_none() && !is_settled {
            drop(self.runs.0.writer.send(Write { releases: true, ..self.write() }));
        }
    }
}
