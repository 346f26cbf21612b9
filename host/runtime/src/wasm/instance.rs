//! One fresh instance of the guest.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;
use wasmtime::{Store, Trap};

use super::bindings::Guest;
use super::census::Entry;
use super::{Ledger, Machine, Progress, Script, Stop};
use crate::journal::Start;
use crate::tools::Layers;
use crate::{ErrorCode, Limit, RunError};

/// A guest that computes hands back control this often: every 50 µs or so, or every millisecond if
/// it does little but touch fresh pages.
const FUEL_PER_SLICE: u64 = 400_000;
/// Room in one transfer from the guest for a tool's name, or for an error's name and message.
const TRANSFER_SLACK_BYTES: usize = 64 << 10;
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// Each step is pending only while it gives way, and never waits for anything.
pub(crate) struct Instance {
    store: Store<Ledger>,
    guest: Guest,
    /// Dropped after the store, which frees what these stand for.
    _place: (Option<OwnedSemaphorePermit>, Entry),
}

impl Instance {
    /// If the machine is out of address space, this waits for other runs to give some back.
    pub async fn new(machine: &Machine, start: &Arc<Start>, tools: &Layers) -> Result<Self, Stop> {
        loop {
            if let Some(instance) = Self::try_new(machine, start, tools).await? {
                return Ok(instance);
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    /// Gives none for a failure that will pass when other runs end.
    async fn try_new(
        machine: &Machine,
        start: &Arc<Start>,
        tools: &Layers,
    ) -> Result<Option<Self>, Stop> {
        let entry = machine.census.enter().await;
        let Some((guest, slot)) = machine.place() else { return Ok(None) };
        let limits = &start.limits;
        let mut store = Store::new(guest.engine(), Ledger::new(start, tools));
        store.limiter(|ledger| ledger);
        let transfer = limits[Limit::ValueBytes].max(limits[Limit::ConsoleOutputBytes]);
        store.set_hostcall_fuel((transfer as usize).saturating_add(TRANSFER_SLACK_BYTES));
        store.set_fuel(limits[Limit::Fuel]).expect("fuel is on");
        store.fuel_async_yield_interval(Some(FUEL_PER_SLICE)).expect("fuel is on");
        let error = match guest.instantiate_async(&mut store).await {
            Ok(guest) => return Ok(Some(Self { store, guest, _place: (slot, entry) })),
            Err(error) => error,
        };
        let missed_the_pool = slot.is_none() && machine.has_pool();
        let is_crowded = missed_the_pool || machine.census.live() > 1;
        if is_crowded && store.data().stop.is_none() && !error.is::<Trap>() {
            return Ok(None);
        }
        Err(explain(&error, store.data_mut()))
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        self.store.data_mut()
    }

    pub fn fuel_used(&self) -> u64 {
        self.store.data().limits()[Limit::Fuel] - self.store.get_fuel().expect("fuel is on")
    }

    pub async fn start(&mut self, script: Script<'_>) -> Result<Progress, Stop> {
        let result = self.guest.call_start(&mut self.store, script).await;
        self.judge(result)
    }

    pub async fn settle(
        &mut self,
        id: u32,
        reply: Result<&str, &str>,
        now: u64,
    ) -> Result<Progress, Stop> {
        let result = self.guest.call_settle(&mut self.store, id, reply, now).await;
        self.judge(result)
    }

    pub async fn reject(
        &mut self,
        id: u32,
        message: &str,
        data: &str,
        now: u64,
    ) -> Result<Progress, Stop> {
        let result = self.guest.call_reject(&mut self.store, id, message, data, now).await;
        self.judge(result)
    }

    pub async fn fire_timer(&mut self) -> Result<Progress, Stop> {
        let result = self.guest.call_fire_timer(&mut self.store).await;
        self.judge(result)
    }

    pub async fn finish(&mut self) -> Result<Progress, Stop> {
        let result = self.guest.call_finish(&mut self.store).await;
        self.judge(result)
    }

    fn judge(&mut self, result: wasmtime::Result<Progress>) -> Result<Progress, Stop> {
        let ledger = self.ledger();
        let progress = result.map_err(|error| explain(&error, ledger))?;
        ledger.iterations = progress.iterations;
        ledger.stop.take().map_or(Ok(progress), Err)
    }
}

/// Verdicts come from the host's own records and the kind of trap, never from any text.
fn explain(error: &wasmtime::Error, ledger: &mut Ledger) -> Stop {
    ledger.stop.take().unwrap_or_else(|| {
        Stop::from(match error.downcast_ref() {
            Some(Trap::OutOfFuel) => RunError::over(Limit::Fuel, ledger.limits(), None),
            Some(Trap::StackOverflow) => RunError {
                name: "RangeError".into(),
                ..RunError::new(ErrorCode::ScriptError, "Maximum call stack size exceeded")
            },
            _ => RunError::internal("the guest crashed", error),
        })
    })
}
