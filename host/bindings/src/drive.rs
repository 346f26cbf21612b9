//! Drives a run to its report, for a sandbox or for an agent.

use std::path::PathBuf;

use fuelcell::{
    CancellationToken, Events, Journal, JournalFile, NumberedEvent, Report, Ruling, Run,
};
use futures_util::future::join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bridge::{self, Host, Message};
use crate::tools::{Caller, HostStore};
use crate::{LiveRun, Result, write};

/// How the host takes part in a run.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct RunOptions {
    /// The report has the journal even if the run does not pause.
    record: bool,
    /// The journal is written ahead to this file: a new one, unless the run is resumed from it.
    journal_file: Option<PathBuf>,
    /// The journal is written ahead through [`Message::Append`].
    store: bool,
    /// The host hears each [`Message::Event`].
    events: bool,
    /// The host rules through [`Message::Ask`] while the run lives.
    attend: bool,
    /// The rulings of a resumed run.
    rulings: Vec<Ruling>,
    /// Who gave the rulings.
    by: Option<String>,
    approve_all: bool,
    pub trust: Vec<String>,
    /// The file that a resumed run came from.
    #[serde(skip)]
    opened: Option<JournalFile>,
}

/// A report with its journal.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Report")]
pub struct FullReport {
    #[serde(flatten)]
    report: Report,
    /// The run's journal, if it was asked for, or the run paused or was resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    journal: Option<String>,
}

impl From<Report> for FullReport {
    fn from(mut report: Report) -> Self {
        Self { journal: report.journal.take().map(String::from), report }
    }
}

impl RunOptions {
    /// The journal to go on with: `text`, or else that of the file, which stays locked.
    pub async fn journal(&mut self, text: Option<String>) -> Result<Journal> {
        match (text, self.journal_file.take()) {
            (Some(text), None) => Ok(text.parse()?),
            (None, Some(path)) => {
                let open = move || JournalFile::open(&path).map_err(|error| unusable(&path, error));
                let (file, journal) = tokio::task::spawn_blocking(open).await??;
                self.opened = Some(file);
                Ok(journal)
            }
            _ => Err("give either a journal or its file".into()),
        }
    }

    /// As [`journal`](Self::journal), for a replay, which writes nothing.
    pub async fn finished_journal(&mut self, text: Option<String>) -> Result<Journal> {
        let Some(path) = self.journal_file.take_if(|_| text.is_none()) else {
            return self.journal(text).await;
        };
        let read = move || JournalFile::read(&path).map_err(|error| unusable(&path, error));
        Ok(tokio::task::spawn_blocking(read).await??)
    }

    fn apply(self, mut run: Run, host: &Host, cancel: CancellationToken) -> Result<Run> {
        if self.store && (self.journal_file.is_some() || self.opened.is_some()) {
            return Err("a journal goes to a file or to a store, and not to both".into());
        }
        let create =
            |path: PathBuf| JournalFile::create(&path).map_err(|error| unusable(&path, error));
        let file = self.journal_file.map(create).transpose()?.or(self.opened);
        let store = self.store.then(|| HostStore { host: host.clone(), run_id: run.id().into() });
        run = file.into_iter().fold(run, Run::journal);
        run = store.into_iter().fold(run, Run::journal);
        run = signed(self.rulings, self.by.as_deref()).fold(run, Run::rule);
        run = self.trust.into_iter().fold(run, Run::trust);
        run = if self.record { run.record() } else { run };
        run = if self.approve_all { run.approve_all() } else { run };
        Ok(run.context(Caller::new(host.clone())).cancel_on(cancel))
    }

    /// Runs until the script ends or pauses.
    pub async fn drive(self, run: Run, host: &Host, cancel: CancellationToken) -> Result<Report> {
        let (is_heard, is_attended) = (self.events, self.attend);
        let mut run = self.apply(run, host, cancel)?;
        let events = is_heard.then(|| run.events().numbered());
        let report = async { if is_attended { attend(run, host).await } else { run.await } };
        let (report, heard) = join(report, forward(events, host)).await;
        heard.map(|()| report)
    }

    /// Starts the run, gives the host its handle, and lasts as long as the run does.
    pub async fn start(self, run: Run, host: &Host, cancel: CancellationToken) -> Result<String> {
        if self.attend {
            return Err("a started run takes its rulings through its handle".into());
        }
        let is_heard = self.events;
        let mut run = self.apply(run, host, cancel)?;
        let mut events = run.events().numbered();
        // The run has a task of its own, which would otherwise outlive a job that is discarded.
        let _cancel = run.cancel_token().drop_guard();
        host.tell(Message::Started(LiveRun(bridge::start(run))));
        if is_heard {
            forward(Some(events), host).await?;
        } else {
            while events.next().await.is_some() {}
        }
        write(&())
    }
}

/// Marks the rulings as given `by` someone. Their JSON cannot say so, so that no sender can claim a
/// name, but the host may.
pub fn signed(rulings: Vec<Ruling>, by: Option<&str>) -> impl Iterator<Item = Ruling> {
    rulings.into_iter().map(move |ruling| by.into_iter().fold(ruling, Ruling::by))
}

fn unusable(path: &std::path::Path, error: fuelcell::JournalError) -> String {
    format!("cannot use {}: {error}", path.display())
}

/// Runs with the host giving the rulings. If the host's function fails, the run pauses, and so
/// loses nothing.
async fn attend(run: Run, host: &Host) -> Report {
    let _cancel = run.cancel_token().drop_guard();
    let cancel = run.cancel_token();
    let handle = bridge::start(run);
    let ask = |pending: Vec<_>| {
        let cancel = &cancel;
        async move {
            let pending = write(&pending).ok()?;
            let answer = host.ask(|ticket| Message::Ask { ticket, pending });
            cancel.run_until_cancelled(answer).await?.read().ok()?
        }
    };
    handle.attend(ask).await
}

pub async fn forward(events: Option<Events<NumberedEvent>>, host: &Host) -> Result<()> {
    let Some(mut events) = events else { return Ok(()) };
    while let Some(event) = events.next().await {
        host.tell(Message::Event(write(&event)?));
    }
    Ok(())
}
