//! The run loop: it feeds the guest one reply or timer at a time, and gives the verdict.
//!
//! Whatever happens is first made a journal record and then applied. A resumed run applies its old
//! records through the same code, so there is no second account of what a record means.

mod calls;
mod clock;
mod conclude;
mod dispatch;
mod explain;
mod flight;
mod launch;
mod replay;
mod resume;
mod steps;
mod wait;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use launch::execute;
use tokio::sync::SemaphorePermit;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use self::calls::Calls;
use self::clock::Clock;
use self::flight::Flight;
use self::steps::Step;
use crate::journal::{Record, Recorder, Start};
use crate::policy::Glob;
use crate::sandbox::Screening;
use crate::tools::RunContext;
use crate::wasm::{Instance, Stop, Timer};
use crate::{Json, Sandbox};

struct Execution<'a> {
    sandbox: &'a Sandbox,
    start: Arc<Start>,
    screening: Screening,
    context: Arc<RunContext>,
    /// Tells the work that tools have spawned when the run is over.
    _ended: DropGuard,
    cancel: CancellationToken,
    /// Exempt from consent in this process, beside those that the journal names.
    trusted: Vec<Glob>,
    recorder: Option<Recorder>,
    clock: Clock,
    /// When the guest last let other tasks have the thread.
    gave_way_at: Instant,
    guest: Instance,
    _turn: SemaphorePermit<'a>,

    calls: Calls,
    /// How many of the calls have their record.
    calls_recorded: usize,
    /// Calls that wait for a place in flight.
    queue: VecDeque<u32>,
    flight: Flight,
    /// Recorded replies and timers that the guest has yet to see.
    steps: VecDeque<Step>,

    /// What the script's clock reads.
    now: u64,
    next_timer: Option<Timer>,
    value: Option<Json>,
    failure: Option<Stop>,
    /// The body is a journal's, and so may not be what this sandbox would make of the script.
    is_replayed: bool,
    /// The host stopped the guest in the middle of a step.
    is_interrupted: bool,
    /// The script returned, and the deadline came before its leftover work was done.
    has_leftovers: bool,
    dropped_interval: bool,
    has_rejection: bool,
}

/// Why the loop stopped.
#[derive(Clone, Copy, PartialEq)]
enum Halt {
    Ended,
    Paused,
}

impl Execution<'_> {
    async fn drive(&mut self) -> Halt {
        loop {
            let departures = self.dispatch().await;
            if self.flush().await {
                self.launch(departures);
            } else {
                self.call_off(departures);
            }
            if let Some(step) = self.steps.pop_front() {
                self.step(step).await;
            } else if let Some(halt) = self.wait().await {
                return halt;
            }
        }
    }

    /// Whether the script may still be run, and calls be started.
    fn is_live(&self) -> bool {
        self.failure.is_none() && !self.has_leftovers
    }

    /// The first failure is the one that is reported.
    fn fail(&mut self, stop: impl Into<Stop>) {
        self.failure.get_or_insert(stop.into());
    }

    fn commit(&mut self, record: Record) {
        self.apply(&record);
        // A call starts only once its record is stored.
        if !matches!(record, Record::Begin { .. }) {
            self.announce(&record);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.push(record);
        }
    }

    /// Returns false for a record that does not fit the run so far.
    fn apply(&mut self, record: &Record) -> bool {
        match record {
            Record::Reply { at, id, reply } => {
                self.steps.push_back(Step::Reply { at: *at, id: *id, reply: reply.clone() });
            }
            Record::Timer { .. } => self.steps.push_back(Step::Timer),
            _ => {}
        }
        self.calls.apply(record)
    }

    fn announce(&mut self, record: &Record) {
        let ledger = self.guest.ledger();
        if ledger.events.is_some()
            && let Some(event) = self.calls.event(record)
        {
            ledger.emit(|| event);
        }
    }

    /// If the store fails, so does the run, whatever else became of it: the store still holds a
    /// journal with no end, and another resume may be going on with that.
    async fn flush(&mut self) -> bool {
        let Some(recorder) = &mut self.recorder else { return true };
        let Err(error) = recorder.flush().await else { return true };
        (self.recorder, self.failure) = (None, Some(Stop { error, at: None }));
        false
    }
}
