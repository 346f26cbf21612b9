//! One fresh instance of the guest.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;
use wasmtime::{Store, Trap};

use super::bindings::Guest;
use super::instance_count::InstancePermit;
use super::{Engines, Failure, HostState, Progress, Script};
use crate::journal::Start;
use crate::tools::RunTools;
use crate::{ErrorCode, Limit, RunError};

/// A guest that computes hands back control this often: every 100 µs or so, or every few
/// milliseconds if it does little but touch fresh pages.
const FUEL_PER_SLICE: u64 = 1_200_000;
/// Room in one transfer from the guest for a tool's name, or for an error's name and message.
const TRANSFER_SLACK_BYTES: usize = 64 << 10;
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// A guest with its store. Its steps are pending only while they yield, and never wait for anything.
pub(crate) struct Instance {
    store: Store<HostState>,
    guest: Guest,
    /// The pool's slot and the count of instances, which are given back after the store is dropped.
    _permits: (Option<OwnedSemaphorePermit>, InstancePermit),
}

impl Instance {
    /// Makes an instance. If the machine is out of address space, this waits for other runs to give some back.
    pub async fn new(
        engines: &Engines,
        start: &Arc<Start>,
        tools: &RunTools,
    ) -> Result<Self, Failure> {
        loop {
            if let Some(instance) = Self::try_new(engines, start, tools).await? {
                return Ok(instance);
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    /// Gives no instance after a failure that will pass when other runs end.
    async fn try_new(
        engines: &Engines,
        start: &Arc<Start>,
        tools: &RunTools,
    ) -> Result<Option<Self>, Failure> {
        let permit = engines.instances.acquire().await;
        let Some((guest, slot)) = engines.reserve() else { return Ok(None) };
        let limits = &start.limits;
        let mut store = Store::new(guest.engine(), HostState::new(start, tools));
        store.limiter(|host| host);
        let transfer = limits[Limit::ValueBytes].max(limits[Limit::ConsoleOutputBytes]);
        store.set_hostcall_fuel((transfer as usize).saturating_add(TRANSFER_SLACK_BYTES));
        store.set_fuel(limits[Limit::Fuel]).expect("fuel is on");
        store.fuel_async_yield_interval(Some(FUEL_PER_SLICE)).expect("fuel is on");
        let error = match guest.instantiate_async(&mut store).await {
            Ok(guest) => return Ok(Some(Self { store, guest, _permits: (slot, permit) })),
            Err(error) => error,
        };
        let missed_the_pool = slot.is_none() && engines.has_pool();
        let is_crowded = missed_the_pool || engines.instances.live() > 1;
        if is_crowded && store.data().failure.is_none() && !error.is::<Trap>() {
            return Ok(None);
        }
        Err(explain(&error, store.data_mut()))
    }

    pub fn host(&mut self) -> &mut HostState {
        self.store.data_mut()
    }

    pub fn fuel_used(&self) -> u64 {
        self.store.data().limits()[Limit::Fuel] - self.store.get_fuel().expect("fuel is on")
    }

    pub async fn start(&mut self, script: Script<'_>) -> Result<Progress, Failure> {
        let result = self.guest.call_start(&mut self.store, script).await;
        self.check(result)
    }

    pub async fn settle(
        &mut self,
        id: u32,
        reply: Result<&str, &str>,
        now: u64,
    ) -> Result<Progress, Failure> {
        let result = self.guest.call_settle(&mut self.store, id, reply, now).await;
        self.check(result)
    }

    pub async fn reject(
        &mut self,
        id: u32,
        message: &str,
        data: &str,
        now: u64,
    ) -> Result<Progress, Failure> {
        let result = self.guest.call_reject(&mut self.store, id, message, data, now).await;
        self.check(result)
    }

    pub async fn fire_timer(&mut self) -> Result<Progress, Failure> {
        let result = self.guest.call_fire_timer(&mut self.store).await;
        self.check(result)
    }

    pub async fn finish(&mut self) -> Result<Progress, Failure> {
        let result = self.guest.call_finish(&mut self.store).await;
        self.check(result)
    }

    fn check(&mut self, result: wasmtime::Result<Progress>) -> Result<Progress, Failure> {
        let host = self.host();
        let progress = result.map_err(|error| explain(&error, host))?;
        host.iterations = progress.iterations;
        host.failure.take().map_or(Ok(progress), Err)
    }
}

/// Verdicts come from the host's own records and the kind of trap, never from any text.
fn explain(error: &wasmtime::Error, host: &mut HostState) -> Failure {
    host.failure.take().unwrap_or_else(|| {
        Failure::from(match error.downcast_ref() {
            Some(Trap::OutOfFuel) => RunError::over(Limit::Fuel, host.limits(), None),
            Some(Trap::StackOverflow) => RunError {
                name: "RangeError".into(),
                ..RunError::new(ErrorCode::ScriptError, "Maximum call stack size exceeded")
            },
            _ => RunError::internal("the guest crashed", error),
        })
    })
}
