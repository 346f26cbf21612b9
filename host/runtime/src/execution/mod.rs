//! The run loop: it feeds the guest one reply or timer at a time, and gives the verdict.
//!
//! Whatever happens is first made a journal record. Once that is stored it is delivered: listeners
//! hear of it, and the guest takes its step. A resumed run delivers its old records through the
//! same code, so a record's meaning is defined in one place.

mod account;
mod announce;
mod calls;
mod clock;
mod conclude;
mod dispatch;
mod explain;
mod gate;
mod handles;
mod in_flight;
mod options;
mod phase;
mod replay;
mod resume;
mod rulings;
mod script;
mod session;
mod start;
mod wait;

use std::pin::Pin;
use std::sync::Arc;

pub use account::Account;
pub(crate) use handles::{Command, Handles};
pub(crate) use options::{Options, RunKind};
pub(crate) use session::execute;
use tokio::sync::SemaphorePermit;
use tokio::time::{Instant, Sleep};

use self::announce::announce;
use self::calls::Calls;
use self::clock::Clock;
use self::gate::Gate;
use self::in_flight::InFlight;
use self::phase::Phase;
use self::script::{Script, Step};
use self::session::Session;
use crate::journal::Record;
use crate::wasm::Instance;
use crate::{Limit, RunError};

/// The part of a run that one instance of the guest serves. Each part keeps its own state, and the
/// methods here only carry records between them.
struct Execution<'a, 's> {
    session: &'a mut Session<'s>,
    phase: Phase,
    clock: Clock,
    calls: Calls,
    gate: Gate,
    in_flight: InFlight,
    script: Script,
    /// The timer of the last wait for a tool. The next one mostly ends at the same time, and so reuses it.
    alarm: Option<Pin<Box<Sleep>>>,
    /// How many of the journal's records have been delivered.
    delivered: usize,
    _permit: SemaphorePermit<'s>,
}

/// Why the run loop returned.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Ended,
    Paused,
}

impl<'a, 's> Execution<'a, 's> {
    /// Waits for the run's permit and its instance, within a deadline that counts from `began`.
    async fn new(session: &'a mut Session<'s>, began: Instant) -> Result<Self, Box<RunError>> {
        let (shared, start) = (&*session.sandbox.0, Arc::clone(session.start()));
        let mut clock = Clock::new(start.limits.timeout(), began);
        let tools = session.tools().clone();
        let admitted = tokio::time::timeout_at(clock.deadline(), async {
            let permit = shared.run_queue.acquire().await;
            (permit, Instance::new(&shared.engines, &start, &tools).await)
        });
        let admitted = session.cancel.run_until_cancelled(admitted).await;
        let (permit, guest) = admitted.ok_or_else(RunError::cancelled)?.map_err(|_| {
            RunError::over(Limit::TimeoutMs, &start.limits, None)
                .help("the sandbox was too busy to start the script: try it again")
        })?;
        let mut guest = guest.map_err(|failure| failure.error)?;
        guest.host().events = session.events.rewound();
        clock.tick();
        Ok(Self {
            phase: Phase::Running,
            clock,
            calls: Calls::default(),
            gate: Gate::default(),
            in_flight: InFlight::new(Arc::clone(&session.context)),
            script: Script::new(guest, start, began),
            alarm: None,
            delivered: 0,
            session,
            _permit: permit,
        })
    }

    async fn drive(&mut self) -> Exit {
        loop {
            self.dispatch();
            if self.session.recorder.is_stored() {
                self.session.handles.confirm_rulings(Ok(()));
                self.in_flight.start_prepared();
                if self.deliver_next().await {
                    continue;
                }
            }
            if let Some(exit) = self.wait().await {
                return exit;
            }
        }
    }

    /// Makes `record` part of the run. The guest learns of it once it is stored.
    fn commit(&mut self, record: Record) {
        self.apply(&record);
        self.session.recorder.push(record);
        self.sync_clock();
    }

    /// Updates the calls and the gate. Returns false for a record that does not fit the run so far.
    fn apply(&mut self, record: &Record) -> bool {
        let fits = self.calls.apply(record);
        if fits {
            self.gate.apply(record, &self.calls);
        }
        fits
    }

    /// Freezes the clock while a live run waits for a ruling or is about to pause, and unfreezes it
    /// after.
    fn sync_clock(&mut self) {
        let is_held = self.calls.has_held() || self.session.handles.wants_pause();
        self.clock.set_frozen(is_held && self.phase.is_live());
    }

    /// Delivers records up to the guest's next step. Returns false if no record was left that makes
    /// a step.
    async fn deliver_next(&mut self) -> bool {
        while let Some(record) = self.session.recorder.journal().records().get(self.delivered) {
            self.delivered += 1;
            if !self.session.recorder.has_failed() {
                announce(record, self.calls.records(), self.script.events());
            }
            if let Some(step) = Step::of(record) {
                self.advance(step).await;
                if self.clock.is_spent() {
                    self.stop_waiting();
                }
                self.sync_clock();
                return true;
            }
        }
        false
    }

    /// Has the guest take a step, unless the script has failed or was interrupted.
    async fn advance(&mut self, step: Step) {
        if !self.phase.allows(&step) || self.script.is_interrupted() {
            return;
        }
        let (cancel, in_flight) = (&self.session.cancel, &mut self.in_flight);
        let stepped = self.script.step(step, &mut self.clock, cancel, in_flight).await;
        for (tool, args) in self.script.take_requests() {
            self.calls.request(tool, args);
        }
        match stepped {
            Some(Ok(None)) => {}
            Some(Ok(Some(value))) => self.phase.take_value(value),
            Some(Err(failure)) => self.phase.fail(failure),
            None => self.stop_waiting(),
        }
    }

    fn must_stop(&self) -> bool {
        self.session.cancel.is_cancelled() || self.clock.now() >= self.clock.deadline()
    }

    /// Ends the script, because the run was cancelled or its deadline has come.
    fn stop_waiting(&mut self) {
        if self.phase.value().is_some() && !self.session.cancel.is_cancelled() {
            self.phase.drop_leftovers();
        } else {
            self.phase.fail(self.interruption());
        }
    }

    fn interruption(&self) -> RunError {
        if self.session.cancel.is_cancelled() {
            RunError::cancelled()
        } else {
            RunError::over(Limit::TimeoutMs, &self.session.start().limits, None)
        }
    }
}
