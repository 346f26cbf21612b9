//! The host's side of the imports. It trusts nothing that the guest sends, and counts all of it.

use std::sync::Arc;

use wasmtime::{ResourceLimiter, Result, bail};

use super::bindings::GuestImports;
use super::bindings::fuelcell::guest::types::{self, Position};
use super::directory::Directory;
use crate::events::Emitter;
use crate::journal::Start;
use crate::limits::Limits;
use crate::state::Overlay;
use crate::tools::RunTools;
use crate::{ConsoleLevel, ConsoleLine, ErrorCode, Json, Limit, RunError};

/// The longest name of a tool, and the longest key of `tools` or of the state.
const MAX_NAME_BYTES: usize = 1024;
const TIMER_BYTES: u64 = 64;
/// What it costs the host to check one byte of JSON, in units of fuel.
const CHECK_WORK: u64 = 4;
const MAX_TABLE_ELEMENTS: usize = 20_000;

/// The data of an instance's store: what the run has used of each limit, and what the guest has sent.
pub(crate) struct HostState {
    limits: Limits,
    pub events: Emitter,
    pub state: Overlay,
    tools: Directory,
    pub console: Vec<ConsoleLine>,
    /// Calls that the run has yet to take up.
    pub requests: Vec<(Arc<str>, Json)>,
    pub iterations: u64,
    pub memory_bytes: u64,
    calls: u64,
    console_bytes: u64,
    value_bytes: u64,
    /// The work of the imports that no other limit counts.
    work: u64,
    pub(super) failure: Option<Failure>,
}

/// The error that ends a run, and where in the guest's code the script was.
pub(crate) struct Failure {
    pub error: Box<RunError>,
    pub at: Option<Position>,
    /// The call whose error it is, on the guest's word.
    pub call: Option<u32>,
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        Self { error: Box::new(error), at: None, call: None }
    }
}

impl HostState {
    pub fn new(start: &Arc<Start>, tools: &RunTools) -> Self {
        Self {
            limits: start.limits,
            events: Emitter::default(),
            state: Overlay::new(start.state.clone()),
            tools: Directory::new(Arc::clone(start), tools.clone()),
            console: Vec::new(),
            requests: Vec::new(),
            iterations: 0,
            memory_bytes: 0,
            calls: 0,
            console_bytes: 0,
            value_bytes: 0,
            work: 0,
            failure: None,
        }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    fn check(&self, limit: Limit, used: u64) -> Result<(), Failure> {
        if used > self.limits[limit] {
            return Err(RunError::over(limit, &self.limits, Some(used)).into());
        }
        Ok(())
    }

    /// Counts a value that crosses the boundary, in either direction.
    pub fn charge_value(&mut self, bytes: u64) -> Result<(), Failure> {
        self.check(Limit::ValueBytes, bytes)?;
        self.value_bytes += bytes;
        self.check(Limit::TotalValueBytes, self.value_bytes)
    }

    /// The failure of a run that was sent a result of this size, which is over one of its limits.
    pub fn refuse_value(&mut self, bytes: u64) -> Failure {
        let failure = self.charge_value(bytes).err();
        failure.unwrap_or_else(|| RunError::over(Limit::TotalValueBytes, &self.limits, None).into())
    }

    /// Counts the host's work in imports. They burn no fuel, so they get an allowance of the same size.
    fn charge_work(&mut self, units: u64) -> Result<(), Failure> {
        self.work = self.work.saturating_add(units);
        self.check(Limit::Fuel, self.work)
    }

    /// Counts a timer that fires. A journal keeps a record of each, and no other limit bounds them.
    pub fn charge_timer(&mut self) -> Result<(), Failure> {
        self.value_bytes += TIMER_BYTES;
        self.check(Limit::TotalValueBytes, self.value_bytes).map_err(|failure| {
            let help = format!("fire fewer timers: each counts as {TIMER_BYTES} bytes");
            failure.error.help(help).into()
        })
    }

    /// Takes in a value from the guest.
    pub fn receive_value(&mut self, json: String) -> Result<Json, Failure> {
        self.charge_value(json.len() as u64)?;
        checked_json(json)
    }

    /// Runs an import, and gives false if that goes over a limit. The guest may then only halt, and
    /// any other import traps it.
    fn answer(&mut self, import: impl FnOnce(&mut Self) -> Result<(), Failure>) -> Result<bool> {
        if self.failure.is_some() {
            bail!("the guest went on after a refusal");
        }
        self.failure = import(self).err();
        Ok(self.failure.is_none())
    }

    /// Checks the names and the work of an import that has no way to refuse, and so traps the guest.
    fn admit(&mut self, names: [Option<&str>; 2], work: u64) -> Result<()> {
        let is_admitted = self.answer(|host| {
            names.into_iter().flatten().try_for_each(check_name)?;
            host.charge_work(work)
        })?;
        if is_admitted { Ok(()) } else { bail!("the guest was refused") }
    }
}

fn check_name(name: &str) -> Result<(), Failure> {
    if name.len() > MAX_NAME_BYTES {
        return Err(
            RunError::internal("the guest sent a name that is too long", &name.len()).into()
        );
    }
    Ok(())
}

fn checked_json(json: String) -> Result<Json, Failure> {
    // serde_json would take such an object for a value of its own, and so would a schema.
    if json.contains(r#"{"$serde_json::private::"#) {
        let message = "a key that starts with `$serde_json::private::` is reserved";
        return Err(RunError::new(ErrorCode::InvalidValue, message).help("rename it").into());
    }
    Json::try_from(json)
        .map_err(|error| RunError::internal("the guest sent malformed JSON", &error).into())
}

impl types::Host for HostState {}

impl GuestImports for HostState {
    fn call_tool(&mut self, id: u32, name: String, args: String) -> Result<bool> {
        self.answer(|host| {
            check_name(&name)?;
            if u64::from(id) != host.calls {
                return Err(RunError::internal("the guest sent a malformed call", &id).into());
            }
            host.check(Limit::ToolCalls, host.calls + 1)?;
            let args = host.receive_value(args)?;
            host.calls += 1;
            host.requests.push((name.into(), args));
            Ok(())
        })
    }

    fn find_tool(&mut self, namespace: Option<String>, key: String) -> Result<types::Member> {
        let ((tool, inner), work) = self.tools.find(&namespace, &key);
        self.admit([namespace.as_deref(), Some(&key)], work)?;
        Ok(types::Member { tool, namespace: inner })
    }

    fn list_tools(&mut self, namespace: Option<String>) -> Result<Vec<String>> {
        let (keys, work) = self.tools.list(namespace.clone());
        self.admit([namespace.as_deref(), None], work)?;
        Ok(keys)
    }

    fn load(&mut self, key: String) -> Result<Option<String>> {
        let value = self.state.get(&key).cloned();
        self.admit([Some(&key), None], value.as_ref().map_or(0, |it| it.text().len() as u64))?;
        Ok(value.map(|value| value.text().into()))
    }

    fn store(&mut self, key: String, value: Option<String>) -> Result<bool> {
        self.answer(|host| {
            let bytes = value.as_ref().map_or(0, |json| json.len() as u64);
            check_name(&key)?;
            host.check(Limit::ValueBytes, bytes)?;
            host.charge_work(bytes * CHECK_WORK)?;
            host.state.set(key.into(), value.map(checked_json).transpose()?);
            host.check(Limit::StateBytes, host.state.bytes())
        })
    }

    fn console(&mut self, level: types::Level, text: String) -> Result<bool> {
        self.answer(|host| {
            host.console_bytes += text.len() as u64;
            host.check(Limit::ConsoleCalls, host.console.len() as u64 + 1)?;
            host.check(Limit::ConsoleOutputBytes, host.console_bytes)?;
            let level = match level {
                types::Level::Log => ConsoleLevel::Log,
                types::Level::Info => ConsoleLevel::Info,
                types::Level::Warn => ConsoleLevel::Warn,
                types::Level::Error => ConsoleLevel::Error,
                types::Level::Debug => ConsoleLevel::Debug,
            };
            let line = ConsoleLine { level, text };
            host.events.emit_line(&line);
            host.console.push(line);
            Ok(())
        })
    }

    fn halt(&mut self, limit: types::Limit, at: Option<Position>, iterations: u64) -> Result<()> {
        let over = |limit| RunError::over(limit, &self.limits, None);
        let error =
            self.failure.take().map(|failure| *failure.error).unwrap_or_else(|| match limit {
                types::Limit::Iterations => over(Limit::Iterations),
                types::Limit::ValueSize => over(Limit::ValueBytes),
                types::Limit::Memory => over(Limit::MemoryBytes),
                types::Limit::ValueDepth => RunError::new(
                    ErrorCode::ValueLimit,
                    "a value is nested more than 100 levels deep",
                )
                .help("flatten it, for example into a list of rows"),
                types::Limit::Refused => RunError::internal("the guest halted for no reason", &at),
            });
        self.iterations = iterations;
        self.failure = Some(Failure { at, ..error.into() });
        bail!("the guest halted")
    }
}

impl ResourceLimiter for HostState {
    /// An error traps the guest, where `false` would give the script something to catch.
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        if let Err(failure) = self.check(Limit::MemoryBytes, desired as u64) {
            self.failure.get_or_insert(failure);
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
