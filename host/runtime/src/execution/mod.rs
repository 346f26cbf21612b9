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
mod steps;
mod wait;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use launch::execute;
use tokio_util::sync::CancellationToken;

use self::calls::Calls;
use self::clock::Clock;
use self::flight::Flight;
use self::steps::Step;
use crate::journal::{Record, Recorder, Start};
use crate::sandbox::Screening;
use crate::tools::RunContext;
use crate::wasm::{Instance, Stop, Timer};
use crate::{Event, Json, Sandbox};

struct Execution<'a> {
    sandbox: &'a Sandbox,
    start: Arc<Start>,
    screening: Screening,
    context: Arc<RunContext>,
    cancel: CancellationToken,
    recorder: Option<Recorder>,
    clock: Clock,
    guest: Instance,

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
    /// The host stopped the guest in the middle of a step.
    is_interrupted: bool,
    /// The script returned, and the deadline came before its leftover work was done.
    has_leftovers: bool,
}

/// Why the loop stopped.
#[derive(PartialEq)]
enum Halt {
    Ended,
    Paused,
    /// The journal's store failed, so nothing more may happen.
    Abandoned,
}

impl Execution<'_> {
    async fn drive(&mut self) -> Halt {
        loop {
            self.dispatch();
            if !self.flush().await {
                return Halt::Abandoned;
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

    /// The reading for a record that is made now.
    fn at(&self) -> u64 {
        self.now.max(self.clock.reading())
    }

    fn commit(&mut self, record: Record) {
        self.apply(&record);
        if let Some(recorder) = &mut self.recorder {
            recorder.push(record);
        }
    }

    /// Returns false for a record that does not fit the run so far.
    fn apply(&mut self, record: &Record) -> bool {
        if !self.calls.apply(record) {
            return false;
        }
        let call = |id: &u32| self.calls.records[*id as usize].clone();
        match record {
            Record::Begin { id, .. } => self.guest.ledger().emit(|| Event::CallStarted(call(id))),
            Record::Reply { at, id, reply } => {
                self.guest.ledger().emit(|| Event::CallFinished(call(id)));
                self.steps.push_back(Step::Reply { at: *at, id: *id, reply: reply.clone() });
            }
            Record::Timer { .. } => self.steps.push_back(Step::Timer),
            _ => {}
        }
        true
    }

    async fn flush(&mut self) -> bool {
        let Some(recorder) = &mut self.recorder else { return true };
        let Err(error) = recorder.flush().await else { return true };
        self.failure = Some(Stop { error, at: None });
        false
    }
}
