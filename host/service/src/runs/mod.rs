//! The runs that this process has, and the way to those that it has not.
//!
//! One process at a time holds a run, and only it writes the run's journal. Any other reads the
//! store, and sends the holder messages. A run without a holder goes to the first process of its
//! fleet that needs it.

mod events;
mod keeper;
mod live;
mod outbox;
mod queue;
mod recording;
mod tools;
mod upkeep;
mod usage;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fuelcell::{CancellationToken, Pending, Report, Run};
use futures_util::future::join_all;
pub(crate) use keeper::OwnRuns;
pub(crate) use live::Live;
use tokio::sync::{Notify, Semaphore, oneshot};
pub(crate) use tools::CallersTool;
pub use tools::RunSetup;

use self::outbox::Outbox;
use self::recording::Recording;
use self::upkeep::Presence;
use self::usage::UsageCount;
use crate::abridged::Abridged;
use crate::secret::{hash, random};
use crate::store::{Backoff, Opening, Writer, now};
use crate::{Delivery, Error, Message, Record, Result, Status, Store, Summary};

/// How long a message waits for its run's holder: long enough for the runs of a replica that has
/// died to be freed.
const DELIVERY_TIME: Duration = Duration::from_secs(20);
/// The most replays at once, so that those who only read runs leave instances for those who run
/// them.
const MAX_REPLAYS: usize = 32;

/// The processes that have the same tools, and so can go on with each other's runs.
pub enum Fleet {
    /// Every `serve` on the database. Each lets go of a run that parks, and takes up any that needs it.
    Replicas,
    /// A server of one client. Its environment may be its own, so it keeps its runs, and takes up
    /// another's only when its client asks for that run.
    Local {
        /// Who started the server, as USER@MACHINE.
        user: String,
        /// A description of the server's files and folder.
        files: String,
    },
}

#[derive(Clone)]
pub struct Runs(Arc<Shared>);

struct Shared {
    store: Store,
    writer: Writer,
    setup: RunSetup,
    holder: String,
    fleet: String,
    /// The user whose process this is, unless it is a replica.
    user: Option<String>,
    keep: Duration,
    live: Mutex<HashMap<String, Arc<Live>>>,
    /// The usage of each token, by its id.
    usage_counts: Mutex<HashMap<String, UsageCount>>,
    replays: Semaphore,
    /// Is notified when a message may be waiting.
    new_message: Notify,
    stopping: CancellationToken,
    presence: Mutex<Option<Presence>>,
}

/// Where a run is to be found.
pub(crate) enum Place {
    Here(Arc<Live>),
    /// The run has ended, or is another process's or another fleet's.
    Stored(Box<Summary>),
}

/// What became of a message that its run has taken.
pub(crate) enum Sent {
    /// The run is in this process. The store may lack the message until the run's next report, or
    /// [`Live::confirm`].
    Here(Arc<Live>),
    /// The run is in another process, which may have sent its report back.
    Elsewhere(Option<Box<Abridged>>),
}

impl Runs {
    /// Joins the processes of `store`. Runs are kept for `keep` after their end.
    pub async fn start(
        store: Store,
        setup: RunSetup,
        fleet: Fleet,
        keep: Duration,
    ) -> Result<Self> {
        let (fleet, user) = match fleet {
            Fleet::Replicas => ("serve".into(), None),
            Fleet::Local { user, files } => (format!("mcp:{}", hash([&files])), Some(user)),
        };
        // `keep` is capped, so that adding it to a time cannot overflow.
        let (holder, keep) = (random(), keep.min(Duration::from_secs(1 << 40)));
        let runs = Self(Arc::new(Shared {
            writer: Writer::start(store.clone(), holder.clone(), keep),
            fleet,
            user,
            keep,
            store,
            setup,
            holder,
            live: Mutex::default(),
            usage_counts: Mutex::default(),
            replays: Semaphore::new(MAX_REPLAYS),
            new_message: Notify::new(),
            stopping: CancellationToken::new(),
            presence: Mutex::default(),
        }));
        *lock(&runs.0.presence) = Some(Presence::announce(&runs).await?);
        tokio::spawn(runs.clone().upkeep());
        Ok(runs)
    }

    /// Gives the runs `patience` to end or wait for a ruling, and then their calls in flight as
    /// long again. What has not ended is left to other processes.
    pub async fn stop(&self, patience: Duration) {
        self.0.stopping.cancel();
        let live = Vec::from_iter(lock(&self.0.live).values().cloned());
        _ = tokio::time::timeout(patience, join_all(live.iter().map(|it| it.handle.pending())))
            .await;
        _ = tokio::time::timeout(patience, join_all(live.iter().map(|it| it.handle.pause()))).await;
        // If the release fails, the other processes find out in time that this one is gone.
        _ = tokio::time::timeout(Duration::from_secs(2), self.0.store.release_all(&self.0.holder))
            .await;
        lock(&self.0.presence).take();
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(crate) fn setup(&self) -> &RunSetup {
        &self.0.setup
    }

    fn is_replica(&self) -> bool {
        self.0.user.is_none()
    }

    pub(crate) fn keep(&self) -> Duration {
        self.0.keep
    }

    /// Starts a run, with the tools that its caller answers for. It is recorded from its first call
    /// on, or if it `is_wanted` from before this returns.
    pub(crate) async fn begin(
        &self,
        run: Run,
        mut opening: Opening,
        callers: Vec<CallersTool>,
        is_wanted: bool,
    ) -> Result<Arc<Live>> {
        opening.tools =
            (!callers.is_empty()).then(|| serde_json::to_string(&callers)).transpose()?;
        let deferred = callers.iter().map(|tool| (*tool.name).into()).collect();
        let run = self.0.setup.equip(run, callers).await?;
        let mut recording = self.open_recording(&run, opening)?;
        let (on_opened, opened) = oneshot::channel();
        (recording.deferred, recording.on_opened) = (deferred, is_wanted.then_some(on_opened));
        let live = self.hold(run, recording);
        _ = opened.await;
        Ok(live)
    }

    fn open_recording(&self, run: &Run, opening: Opening) -> Result<Recording> {
        if self.0.stopping.is_cancelled() {
            return Err(Error::Unavailable("the server is stopping".into()));
        }
        Ok(Recording::open(
            self,
            run.id(),
            Opening { fleet: self.0.fleet.clone(), started: now(), ..opening },
        ))
    }

    fn hold(&self, run: Run, recording: Recording) -> Arc<Live> {
        let (owner, epoch, outbox) =
            (recording.owner.clone(), recording.epoch, Arc::clone(&recording.outbox));
        let live = Arc::new(Live { handle: run.journal(recording).start(), owner, epoch, outbox });
        let mut all = lock(&self.0.live);
        if !live.outbox.flags().is_closed {
            all.insert(live.handle.id().into(), Arc::clone(&live));
        }
        live
    }

    fn forget(&self, id: &str, outbox: &Arc<Outbox>) {
        let mut all = lock(&self.0.live);
        outbox.flags().is_closed = true;
        if all.get(id).is_some_and(|live| Arc::ptr_eq(&live.outbox, outbox)) {
            all.remove(id);
        }
    }

    pub(crate) fn live(&self, id: &str) -> Option<Arc<Live>> {
        lock(&self.0.live).get(id).cloned()
    }

    /// Finds a run without taking it up.
    pub(crate) async fn find(&self, id: &str) -> Result<Place> {
        match self.live(id) {
            Some(live) => Ok(Place::Here(live)),
            None => Ok(Place::Stored(self.0.store.summary(id).await?.into())),
        }
    }

    /// Finds a run, and takes it up if it has no holder and this process has its tools.
    async fn take_up(&self, id: &str) -> Result<Place> {
        let (store, mut backoff) = (&self.0.store, Backoff::new());
        loop {
            let summary = match self.find(id).await? {
                Place::Stored(summary) if self.can_take(&summary) => summary,
                // This process is just taking the run up, or letting it go.
                Place::Stored(summary)
                    if summary.origin.holder.as_ref() == Some(&self.0.holder) =>
                {
                    backoff.wait().await;
                    continue;
                }
                place => return Ok(place),
            };
            let Record { summary, journal, .. } = store.record(*summary).await?;
            let callers: Vec<CallersTool> =
                serde_json::from_str(store.callers_tools(id).await?.as_deref().unwrap_or("[]"))?;
            let deferred = callers.iter().map(|tool| (*tool.name).into()).collect();
            let run = self.0.setup.equip(self.0.setup.sandbox.resume(journal), callers).await?;
            if let Some(epoch) = store.claim(&summary, &self.0.holder).await? {
                let mut recording = Recording::reopen(self, &summary, epoch);
                recording.deferred = deferred;
                return Ok(Place::Here(self.hold(run, recording)));
            }
        }
    }

    fn can_take(&self, run: &Summary) -> bool {
        !run.status.has_ended()
            && run.origin.holder.is_none()
            && run.origin.fleet == self.0.fleet
            && !self.0.stopping.is_cancelled()
    }

    /// Has the run take `message`, wherever it is.
    pub(crate) async fn send(&self, id: &str, message: Message) -> Result<Sent> {
        // A cancel does not take the run up, since that would let its calls start.
        let place = match message {
            Message::Cancel => self.find(id).await?,
            Message::Rule { .. } => self.take_up(id).await?,
        };
        let patience = match place {
            Place::Here(live) => {
                return live.take(message, &self.0.store).await.map(|()| Sent::Here(live));
            }
            Place::Stored(run) if run.origin.holder.is_none() => Duration::ZERO,
            Place::Stored(_) => DELIVERY_TIME,
        };
        match self.0.store.send(id, &message, patience).await? {
            Delivery::Taken(report) => Ok(Sent::Elsewhere(report)),
            Delivery::Kept => Err(Error::Unavailable(
                "the run's server is not there to take this, so it is kept until one has the run"
                    .into(),
            )),
        }
    }

    /// Waits until the run has ended or needs a ruling. `live` is the run, if it is known to be here.
    pub(crate) async fn settle(
        &self,
        id: &str,
        live: Option<Arc<Live>>,
    ) -> Result<(Status, Report)> {
        let (mut place, mut backoff) = (live.map(Place::Here), Backoff::new());
        loop {
            let summary = match place.take() {
                Some(Place::Here(live)) => {
                    let report = live.report().await?;
                    return Ok((Status::of(&report), report));
                }
                Some(Place::Stored(summary)) => summary,
                None => {
                    place = Some(self.find(id).await?);
                    continue;
                }
            };
            let will_move = summary.status == Status::Running
                || summary.status == Status::Interrupted && summary.origin.fleet == self.0.fleet;
            if !will_move || self.0.stopping.is_cancelled() {
                return self.read(*summary).await;
            }
            backoff.wait().await;
        }
    }

    /// The report as the store has it.
    pub(crate) async fn read(&self, summary: Summary) -> Result<(Status, Report)> {
        let record = self.0.store.record(summary).await?;
        let (status, mut report) = (record.summary.status, record.report());
        let has_ended = record.journal.has_ended();
        report.journal = Some(record.journal.clone());
        let _turn = self.0.replays.acquire().await;
        let replayed = self.0.setup.sandbox.replay(record.journal).await;
        report.console = replayed.console;
        if !has_ended {
            report.stats = replayed.stats;
        }
        Ok((status, report))
    }

    /// The calls that wait for a ruling, as the store has them.
    pub(crate) async fn pending(&self, id: &str) -> Result<Vec<Pending>> {
        Ok(self.0.store.record(self.0.store.summary(id).await?).await?.report().pending)
    }
}

impl Place {
    pub fn owner(&self) -> &str {
        match self {
            Self::Here(live) => &live.owner,
            Self::Stored(summary) => &summary.origin.owner,
        }
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
