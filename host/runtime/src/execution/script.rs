//! The script in its guest, which takes one step at a time.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::clock::Clock;
use super::explain;
use super::in_flight::InFlight;
use crate::events::Emitter;
use crate::journal::{Record, Reply, Start};
use crate::wasm::{self, Failure, Instance, Progress, Timer};
use crate::{ConsoleLine, Json, Limit, Stats, Writes};

/// Time past the deadline in which the guest may still say whether a rejection is unhandled.
const FINISH_GRACE: Duration = Duration::from_millis(5);
/// How long a run may keep its thread from other tasks.
const TIME_SLICE: Duration = Duration::from_micros(200);

pub(super) struct Script {
    guest: Instance,
    start: Arc<Start>,
    /// What the script's clock reads.
    now: u64,
    next_timer: Option<Timer>,
    has_rejection: bool,
    dropped_interval: bool,
    /// The host stopped the guest in the middle of a step, so it can take no other.
    is_interrupted: bool,
    /// When the guest last yielded the thread to other tasks.
    yielded_at: Instant,
}

pub(super) enum Step {
    Start,
    Reply { at: u64, id: u32, reply: Reply, data: Option<Json> },
    Timer,
    Finish,
}

/// What a script leaves for the report once its instance is gone.
pub(super) struct Output {
    pub console: Vec<ConsoleLine>,
    pub writes: Writes,
    pub events: Emitter,
    pub dropped_interval: bool,
}

impl Step {
    pub fn of(record: &Record) -> Option<Self> {
        match record {
            Record::Start(_) => Some(Self::Start),
            Record::Reply { at, id, reply, data, .. } => {
                Some(Self::Reply { at: *at, id: *id, reply: reply.clone(), data: data.clone() })
            }
            Record::Timer { .. } => Some(Self::Timer),
            _ => None,
        }
    }
}

impl Script {
    pub fn new(guest: Instance, start: Arc<Start>, began: Instant) -> Self {
        Self {
            guest,
            start,
            now: 0,
            next_timer: None,
            has_rejection: false,
            dropped_interval: false,
            is_interrupted: false,
            yielded_at: began,
        }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn next_timer(&self) -> Option<Timer> {
        self.next_timer
    }

    pub fn has_rejection(&self) -> bool {
        self.has_rejection
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    pub fn events(&mut self) -> &mut Emitter {
        &mut self.guest.host().events
    }

    pub fn console(&mut self) -> &[ConsoleLine] {
        &self.guest.host().console
    }

    /// The calls that the script has asked for since the last time, by tool and arguments.
    pub fn take_requests(&mut self) -> impl Iterator<Item = (Arc<str>, Json)> {
        self.guest.host().requests.drain(..)
    }

    /// The statistics that the instance knows: fuel, memory and iterations.
    pub fn stats(&mut self) -> Stats {
        let fuel_used = self.guest.fuel_used();
        let host = self.guest.host();
        let (iteration_count, peak_memory_bytes) = (host.iterations, host.memory_bytes);
        Stats { iteration_count, fuel_used, peak_memory_bytes, ..Stats::default() }
    }

    pub fn into_output(mut self) -> Output {
        let host = self.guest.host();
        Output {
            console: std::mem::take(&mut host.console),
            writes: host.state.take_writes(),
            events: std::mem::take(&mut host.events),
            dropped_interval: self.dropped_interval,
        }
    }

    /// Runs one step, and polls the tools whenever the guest yields. Gives `None` if a cancel or
    /// the deadline stopped the guest, and else the script's value if this step brought it.
    pub async fn step(
        &mut self,
        step: Step,
        clock: &mut Clock,
        cancel: &CancellationToken,
        in_flight: &mut InFlight,
    ) -> Option<Result<Option<Json>, Failure>> {
        let mut deadline = clock.step_deadline();
        match &step {
            Step::Start => {}
            Step::Reply { at, .. } => self.now = self.now.max(*at),
            Step::Timer => self.now = self.now.max(self.next_timer.map_or(0, |timer| timer.due)),
            Step::Finish => deadline = deadline.max(clock.now()) + FINISH_GRACE,
        }
        let progress = {
            let mut work = pin!(enter(&mut self.guest, &self.start, step));
            loop {
                // The guest is pending only to yield, so it needs no waker.
                if let Poll::Ready(progress) =
                    work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
                {
                    break Some(progress);
                }
                let now = Instant::now();
                if cancel.is_cancelled() || now >= deadline {
                    break None;
                }
                if now < self.yielded_at + TIME_SLICE {
                    continue;
                }
                let _ = poll_fn(|cx| Poll::Ready(in_flight.poll(cx))).await;
                // Unlike a plain wake-up, this lets the runtime serve its timers and sockets first.
                tokio::task::yield_now().await;
                self.yielded_at = Instant::now();
            }
        };
        clock.count_computing();
        self.is_interrupted = progress.is_none();
        progress.map(|progress| self.take_in(progress?))
    }

    fn take_in(&mut self, progress: Progress) -> Result<Option<Json>, Failure> {
        (self.next_timer, self.dropped_interval) = (progress.next_timer, progress.dropped_interval);
        self.has_rejection = progress.has_rejection;
        let json = progress.outcome.transpose().map_err(explain::failure)?;
        json.map(|json| self.guest.host().receive_value(json)).transpose()
    }
}

async fn enter(guest: &mut Instance, start: &Start, step: Step) -> Result<Progress, Failure> {
    match step {
        Step::Start => {
            let limit = |limit| start.limits[limit] as u32;
            let script = wasm::Script {
                body: start.body.as_deref().unwrap_or_default(),
                prefix: start.prefix.as_deref(),
                prelude: start.prelude.as_deref(),
                globals: start.globals.as_ref().map(Json::text),
                seed: start.seed,
                start_time: start.start_time,
                time_zone: start.time_zone.as_deref(),
                max_iterations: start.limits[Limit::Iterations],
                max_value_bytes: limit(Limit::ValueBytes),
                max_console_bytes: limit(Limit::ConsoleOutputBytes),
                max_memory_bytes: limit(Limit::MemoryBytes),
            };
            guest.start(script).await
        }
        Step::Reply { at, id, reply: Reply::Ok(value), .. } => {
            guest.host().charge_value(value.text().len() as u64)?;
            guest.settle(id, Ok(value.text()), at).await
        }
        Step::Reply { reply: Reply::TooLarge(bytes), .. } => Err(guest.host().refuse_value(bytes)),
        Step::Reply {
            at,
            id,
            reply: Reply::Error(message) | Reply::Denied(message) | Reply::Unknown(message),
            data,
        } => match data {
            Some(data) => {
                guest.host().charge_value(data.text().len() as u64)?;
                guest.reject(id, &message, data.text(), at).await
            }
            None => guest.settle(id, Err(&message), at).await,
        },
        Step::Timer => {
            guest.host().charge_timer()?;
            guest.fire_timer().await
        }
        Step::Finish => guest.finish().await,
    }
}
