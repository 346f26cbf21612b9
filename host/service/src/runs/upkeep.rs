//! What a process does between requests: it takes messages, takes up and lets go of runs, and prunes.

use std::collections::HashSet;
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use fuelcell::{Action, ErrorCode, JournalError, RunError};
use tokio::time::{sleep, timeout};

use super::queue::QueueWorker;
use super::{Live, Place, Runs, lock};
use crate::abridged::Abridged;
use crate::error::warn_on_error;
use crate::store::{Backend, Write};
use crate::{Error, Message, Result, Scope, Status, Store};

/// How often messages are looked for. SQLite cannot announce one, and Postgres's announcement can
/// be missed.
const POLL: Duration = Duration::from_millis(100);
const RECOVERY: Duration = Duration::from_millis(500);
const AUDIT: Duration = Duration::from_secs(5);
/// How long a message's sender is kept waiting for the run's next pause. After that it reads the store.
const NEXT_PAUSE: Duration = Duration::from_millis(100);
/// How many runs that wait for a person keep their instances. More would fill the sandbox's
/// pools, outside which a run costs several times as much, whereas a person does not notice a replay.
const MAX_ASKING: usize = 32;
const PRUNING: Duration = Duration::from_secs(3600);

/// What tells other processes that this one lives.
#[expect(dead_code, reason = "each does its work until it is dropped")]
pub(super) enum Presence {
    /// On one machine, the system frees a lock when its process dies.
    Lock(File),
    Queue(QueueWorker),
}

impl Presence {
    pub async fn announce(runs: &Runs) -> Result<Self> {
        Ok(match &*runs.0.store.backend {
            Backend::Sqlite { locks } => {
                runs.0.store.release_unlocked().await?;
                Self::Lock(Store::lock(locks, &runs.0.holder)?)
            }
            Backend::Postgres { url } => Self::Queue(QueueWorker::start(runs, url).await?),
        })
    }
}

impl Runs {
    pub(super) async fn upkeep(self) {
        let messages = async {
            loop {
                _ = timeout(POLL, self.0.new_message.notified()).await;
                warn_on_error("messages could not be read", self.poll_messages().await);
            }
        };
        let recovery = async {
            loop {
                warn_on_error("runs could not be recovered", self.recover().await);
                sleep(RECOVERY).await;
            }
        };
        let letting_go = async {
            while self.is_replica() {
                sleep(POLL).await;
                self.let_go_of_idle_runs();
            }
        };
        let audit = async {
            let mut strays = HashSet::new();
            loop {
                sleep(AUDIT).await;
                warn_on_error(
                    "held runs could not be listed",
                    self.release_strays(&mut strays).await,
                );
            }
        };
        let pruning = async {
            loop {
                warn_on_error(
                    "old runs could not be pruned",
                    self.0.store.prune(None, &Scope::All).await.map(drop),
                );
                sleep(PRUNING.min(self.0.keep.max(Duration::from_secs(1)))).await;
            }
        };
        let all = async { tokio::join!(messages, recovery, letting_go, audit, pruning) };
        self.0.stopping.run_until_cancelled(all).await;
    }

    async fn poll_messages(&self) -> Result<()> {
        if !self.is_replica() && lock(&self.0.live).is_empty() {
            return Ok(());
        }
        let fleet = if self.is_replica() { &*self.0.fleet } else { "" };
        for id in self.0.store.runs_with_messages(&self.0.holder, fleet).await? {
            let runs = self.clone();
            tokio::spawn(async move {
                warn_on_error("a message was not delivered", runs.deliver(&id).await.map(drop))
            });
        }
        Ok(())
    }

    /// Takes the run up if it can, and gives it its messages.
    pub(super) async fn deliver(&self, id: &str) -> Result<Place> {
        let place = self.take_up(id).await?;
        let live = match &place {
            Place::Here(live) => Some(live),
            Place::Stored(run) if run.status.has_ended() => None,
            Place::Stored(_) => return Ok(place),
        };
        for (message_id, message) in self.0.store.take_messages(id).await? {
            let result = match (live, message) {
                (Some(live), message) => self.take_message(live, message).await,
                (None, Message::Cancel) => Ok(None),
                (None, Message::Rule { .. }) => Err(Error::Conflict(Message::TOO_LATE.into())),
            };
            self.0.store.answer(&message_id, result).await?;
        }
        Ok(place)
    }

    async fn take_message(&self, live: &Live, message: Message) -> Result<Option<Abridged>> {
        let has_answer = matches!(&message, Message::Rule { rulings, .. }
            if rulings.iter().any(|it| matches!(it.action, Action::Answer | Action::Fail)));
        live.take(message, &self.0.store).await?;
        if has_answer
            && let Ok(Ok(report)) = timeout(NEXT_PAUSE, live.report()).await
            && Status::of(&report) == Status::Paused
        {
            return Ok(Some(report.into()));
        }
        live.confirm().await.map(|()| None)
    }

    /// Drops the handles of parked runs, and of the oldest that wait for a person. A run that waits
    /// and loses its last handle parks, and leaves the process.
    fn let_go_of_idle_runs(&self) {
        let mut all = lock(&self.0.live);
        let is_unattended = |live: &Arc<Live>| Arc::strong_count(live) == 1;
        all.retain(|_, live| !(is_unattended(live) && live.outbox.flags().is_parked));
        let unattended = all.iter().filter(|(_, live)| is_unattended(live));
        let mut asking = Vec::from_iter(
            unattended.filter_map(|(id, live)| Some((live.outbox.flags().asks_since?, id.clone()))),
        );
        asking.sort_unstable();
        for (_, id) in asking.iter().rev().skip(MAX_ASKING) {
            all.remove(id);
        }
    }

    async fn recover(&self) -> Result<()> {
        if !self.is_replica() {
            return Ok(());
        }
        self.0.store.release_unlocked().await?;
        for id in self.0.store.interrupted(&self.0.fleet).await? {
            let runs = self.clone();
            tokio::spawn(
                async move { warn_on_error("a run was not recovered", runs.go_on(&id).await) },
            );
        }
        Ok(())
    }

    /// Resumes an interrupted run. One that can never go on is ended, as it would otherwise be
    /// tried for ever.
    async fn go_on(&self, id: &str) -> Result<()> {
        let error = match self.deliver(id).await {
            Ok(Place::Here(live)) => {
                live.resume_error().await.filter(|it| it.code == ErrorCode::InvalidRequest)
            }
            Ok(Place::Stored(_)) => None,
            Err(Error::Journal(damage @ JournalError::Damaged { .. })) => {
                Some(RunError::new(ErrorCode::InternalError, damage.to_string()))
            }
            Err(error) => return Err(error),
        };
        let Some(error) = error else { return Ok(()) };
        let run = self.0.store.summary(id).await?;
        if !run.status.has_ended() && run.origin.holder.is_none_or(|it| it == self.0.holder) {
            self.0.store.fail(id, run.origin.epoch, &error).await?;
        }
        Ok(())
    }

    /// Gives up each run on which the store and this process disagree twice in a row. The answer to a
    /// claim may have been lost, or the process may have been taken for dead.
    async fn release_strays(&self, known: &mut HashSet<(String, i64)>) -> Result<()> {
        let stored = HashSet::from_iter(self.0.store.held_by(&self.0.holder).await?);
        let mut live = lock(&self.0.live);
        let recorded = live.iter().filter(|(_, live)| live.outbox.flags().is_recorded);
        let here: HashSet<_> = recorded.map(|(id, live)| (id.clone(), live.epoch)).collect();
        let is_starting = |(id, epoch): &(String, i64)| {
            live.get(id).is_some_and(|it| it.epoch == *epoch && !it.outbox.flags().is_recorded)
        };
        let strays: HashSet<_> =
            here.symmetric_difference(&stored).filter(|it| !is_starting(it)).cloned().collect();
        for (id, epoch) in strays.intersection(known) {
            if live.get(id).is_some_and(|it| it.epoch == *epoch) {
                live.remove(id);
            }
            drop(self.0.writer.send(Write::release((**id).into(), *epoch)));
        }
        *known = strays;
        Ok(())
    }
}
