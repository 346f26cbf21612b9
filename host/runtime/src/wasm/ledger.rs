//! The host's side of the imports. It trusts nothing that the guest sends, and counts all of it.

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;
use wasmtime::{ResourceLimiter, Result, bail};

use super::bindings::GuestImports;
use super::bindings::fuelcell::guest::types::{self, Position};
use crate::limits::Limits;
use crate::{ConsoleLevel, ConsoleLine, ErrorCode, Event, Json, Limit, RunError};

const MAX_TOOL_NAME_BYTES: usize = 1024;
const TIMER_BYTES: u64 = 64;
const MAX_TABLE_ELEMENTS: usize = 20_000;

pub(crate) struct Ledger {
    limits: Limits,
    pub events: Option<UnboundedSender<Event>>,
    pub console: Vec<ConsoleLine>,
    /// Calls that the run has yet to take up.
    pub requests: Vec<(Arc<str>, Json)>,
    pub iterations: u64,
    pub memory_bytes: u64,
    calls: u64,
    console_bytes: u64,
    value_bytes: u64,
    pub(super) stop: Option<Stop>,
}

/// What ends a run early, and where in the guest's code the script was.
pub(crate) struct Stop {
    pub error: Box<RunError>,
    pub at: Option<Position>,
}

impl From<RunError> for Stop {
    fn from(error: RunError) -> Self {
        Self { error: Box::new(error), at: None }
    }
}

impl Ledger {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            events: None,
            console: Vec::new(),
            requests: Vec::new(),
            iterations: 0,
            memory_bytes: 0,
            calls: 0,
            console_bytes: 0,
            value_bytes: 0,
            stop: None,
        }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn emit(&self, event: impl FnOnce() -> Event) {
        if let Some(events) = &self.events {
            // Nobody has to listen.
            let _ = events.send(event());
        }
    }

    fn check(&self, limit: Limit, used: u64) -> Result<(), Stop> {
        if used > self.limits[limit] {
            return Err(RunError::over(limit, &self.limits, Some(used)).into());
        }
        Ok(())
    }

    /// Counts a value that crosses the boundary, in either direction.
    pub fn charge_value(&mut self, json: &str) -> Result<(), Stop> {
        self.check(Limit::ValueBytes, json.len() as u64)?;
        self.value_bytes += json.len() as u64;
        self.check(Limit::TotalValueBytes, self.value_bytes)
    }

    /// A journal keeps a record of each timer that fires, and no other limit bounds their number.
    pub fn charge_timer(&mut self) -> Result<(), Stop> {
        self.value_bytes += TIMER_BYTES;
        self.check(Limit::TotalValueBytes, self.value_bytes).map_err(|stop| {
            let help = format!("fire fewer timers: each counts as {TIMER_BYTES} bytes");
            stop.error.help(help).into()
        })
    }

    /// Takes in a value from the guest.
    pub fn receive_value(&mut self, json: String) -> Result<Json, Stop> {
        self.charge_value(&json)?;
        // serde_json would take such an object for a value of its own, and so would a schema.
        if json.contains(r#"{"$serde_json::private::"#) {
            let message = "a key that starts with `$serde_json::private::` is reserved";
            return Err(RunError::new(ErrorCode::InvalidValue, message).help("rename it").into());
        }
        Json::try_from(json)
            .map_err(|error| RunError::internal("the guest sent malformed JSON", &error).into())
    }

    /// After one refusal the guest may only halt, and anything else traps it.
    fn answer(&mut self, import: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<bool> {
        if self.stop.is_some() {
            bail!("the guest went on after a refusal");
        }
        self.stop = import(self).err();
        Ok(self.stop.is_none())
    }
}

impl types::Host for Ledger {}

impl GuestImports for Ledger {
    fn call_tool(&mut self, id: u32, name: String, args: String) -> Result<bool> {
        self.answer(|ledger| {
            if u64::from(id) != ledger.calls || name.len() > MAX_TOOL_NAME_BYTES {
                return Err(RunError::internal("the guest sent a malformed call", &id).into());
            }
            ledger.check(Limit::ToolCalls, ledger.calls + 1)?;
            let args = ledger.receive_value(args)?;
            ledger.calls += 1;
            ledger.requests.push((name.into(), args));
            Ok(())
        })
    }

    fn console(&mut self, level: types::Level, text: String) -> Result<bool> {
        self.answer(|ledger| {
            ledger.console_bytes += text.len() as u64;
            ledger.check(Limit::ConsoleCalls, ledger.console.len() as u64 + 1)?;
            ledger.check(Limit::ConsoleOutputBytes, ledger.console_bytes)?;
            let level = match level {
                types::Level::Log => ConsoleLevel::Log,
                types::Level::Info => ConsoleLevel::Info,
                types::Level::Warn => ConsoleLevel::Warn,
                types::Level::Error => ConsoleLevel::Error,
                types::Level::Debug => ConsoleLevel::Debug,
            };
            let line = ConsoleLine { level, text };
            ledger.emit(|| Event::Console(line.clone()));
            ledger.console.push(line);
            Ok(())
        })
    }

    fn halt(&mut self, limit: types::Limit, at: Option<Position>, iterations: u64) -> Result<()> {
        let over = |limit| RunError::over(limit, &self.limits, None);
        let error = self.stop.take().map(|stop| *stop.error).unwrap_or_else(|| match limit {
            types::Limit::Iterations => over(Limit::Iterations),
            types::Limit::ValueSize => over(Limit::ValueBytes),
            types::Limit::Memory => over(Limit::MemoryBytes),
            types::Limit::ValueDepth => {
                RunError::new(ErrorCode::ValueLimit, "a value is nested more than 100 levels deep")
                    .help("flatten it, for example into a list of rows")
            }
            types::Limit::Refused => RunError::internal("the guest halted for no reason", &at),
        });
        self.iterations = iterations;
        self.stop = Some(Stop { at, ..error.into() });
        bail!("the guest halted")
    }
}

impl ResourceLimiter for Ledger {
    /// An error traps the guest, where `false` would give the script something to catch.
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        if let Err(stop) = self.check(Limit::MemoryBytes, desired as u64) {
            self.stop.get_or_insert(stop);
            bail!("the memory cap was reached");
        }
        self.memory_bytes = desired as u64;
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }

    fn memories(&self) -> usize {
        1
    }
}
