use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Index;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::ErrorCode;

/// How much a script may do: which language it may use, and the default of every [`Limit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
pub enum Level {
    /// AgentScript, with the built-in text rules and the tightest limits.
    Strict,
    /// AgentScript: no functions of its own but arrows, no `while`, no timers, no prototypes.
    Secure,
    /// All of modern JavaScript, less code generation and modules.
    #[default]
    Standard,
    /// As `Standard`, with the widest limits.
    Permissive,
}

/// A cap on one run. Reaching one ends the run, and a script can neither catch nor fake that.
///
/// Defaults are given for the standard level. [`Level::limit`] has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
#[non_exhaustive]
pub enum Limit {
    /// Wall-clock time, tools included and pauses not: 30,000. It cannot stop a tool that blocks
    /// its thread.
    TimeoutMs,
    /// Wasm instructions: 4e10, which is 1 to 5 s of computing. Tools use none.
    Fuel,
    /// The guest's whole memory, about 3.5 MiB of which is the engine: 128 MiB. The host's copies of
    /// values fall under [`TotalValueBytes`](Self::TotalValueBytes).
    MemoryBytes,
    /// Loop bodies entered, in all loops: 5e7. Callbacks and recursion only burn fuel.
    Iterations,
    /// Calls asked for, denied ones included: 100.
    ToolCalls,
    /// Console lines: 100,000.
    ConsoleCalls,
    /// The text of all console lines: 16 MiB.
    ConsoleOutputBytes,
    /// The JSON of one call's arguments, one result, or the returned value: 16 MiB.
    ValueBytes,
    /// All of those together, and 64 bytes for each timer that fires: 64 MiB.
    TotalValueBytes,
    /// The script's text, in bytes: 100 KiB.
    CodeLength,
    /// Calls in flight at once: 16. Further calls queue, so this one never ends a run.
    ConcurrentCalls,
    /// The time that one call may take, after which it rejects in the script and the run goes on.
    /// Unless it is set, a call has the rest of the run's time.
    CallTimeoutMs,
    /// The [state](crate::State)'s keys and values, and 32 bytes for each key: 64 MiB.
    StateBytes,
}

/// The text is not the name of a [`Level`] or a [`Limit`].
#[derive(Debug, thiserror::Error)]
#[error("`{name}` is none of {}", known.join(", "))]
pub struct UnknownName {
    name: String,
    known: Vec<&'static str>,
}

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const MILLION: u64 = 1_000_000;
/// Lengths in the guest are 32-bit.
const MAX_GUEST_BYTES: u64 = u32::MAX as u64;
/// The longest timeout is a year, which is far below what an `Instant` can add.
const MAX_TIMEOUT_MS: u64 = 365 * 24 * 3_600_000;

struct Row {
    name: &'static str,
    what: &'static str,
    code: ErrorCode,
    by_level: [u64; 4],
}

impl Limit {
    /// Every limit.
    pub const ALL: [Self; 13] = [
        Self::TimeoutMs,
        Self::Fuel,
        Self::MemoryBytes,
        Self::Iterations,
        Self::ToolCalls,
        Self::ConsoleCalls,
        Self::ConsoleOutputBytes,
        Self::ValueBytes,
        Self::TotalValueBytes,
        Self::CodeLength,
        Self::ConcurrentCalls,
        Self::CallTimeoutMs,
        Self::StateBytes,
    ];

    #[rustfmt::skip]
    const fn row(self) -> Row {
        use ErrorCode::*;
        let (name, what, code, by_level) = match self {
            Self::TimeoutMs => ("timeoutMs", "milliseconds for the run", Timeout, [5_000, 15_000, 30_000, 60_000]),
            Self::Fuel => ("maxFuel", "units of fuel", FuelLimit, [2_000 * MILLION, 8_000 * MILLION, 40_000 * MILLION, 160_000 * MILLION]),
            Self::MemoryBytes => ("maxMemoryBytes", "bytes of memory", MemoryLimit, [16 * MIB, 32 * MIB, 128 * MIB, 512 * MIB]),
            Self::Iterations => ("maxIterations", "loop iterations", IterationLimit, [100_000, MILLION, 50 * MILLION, 200 * MILLION]),
            Self::ToolCalls => ("maxToolCalls", "tool calls", ToolCallLimit, [10, 50, 100, 1_000]),
            Self::ConsoleCalls => ("maxConsoleCalls", "console lines", ConsoleLimit, [100, 500, 100_000, MILLION]),
            Self::ConsoleOutputBytes => ("maxConsoleOutputBytes", "bytes of console output", ConsoleLimit, [64 * KIB, 256 * KIB, 16 * MIB, 64 * MIB]),
            Self::ValueBytes => ("maxValueBytes", "bytes in one value", ValueLimit, [MIB, 4 * MIB, 16 * MIB, 64 * MIB]),
            Self::TotalValueBytes => ("maxTotalValueBytes", "bytes in all values", ValueLimit, [4 * MIB, 16 * MIB, 64 * MIB, 256 * MIB]),
            Self::CodeLength => ("maxCodeLength", "bytes of script", SourceLimit, [fuelcell_guard::DEFAULT_MAX_CODE_LENGTH as u64; 4]),
            Self::ConcurrentCalls => ("maxConcurrentCalls", "calls in flight at once", ToolCallLimit, [16; 4]),
            Self::CallTimeoutMs => ("callTimeoutMs", "milliseconds for one call", ToolError, [MAX_TIMEOUT_MS; 4]),
            Self::StateBytes => ("maxStateBytes", "bytes of state", ValueLimit, Self::TotalValueBytes.row().by_level),
        };
        Row { name, what, code, by_level }
    }

    /// The name in JSON, such as `maxToolCalls`.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The command line's flag, without its dashes, such as `max-tool-calls`.
    pub fn flag(self) -> String {
        let words = |c: char| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase());
        self.name().chars().flat_map(words).collect()
    }

    /// What the limit counts, such as `tool calls`.
    pub const fn counts(self) -> &'static str {
        self.row().what
    }

    pub(crate) const fn code(self) -> ErrorCode {
        self.row().code
    }

    /// Reads the value of a limit, which may be spelt as in the docs: `2e9`.
    ///
    /// # Errors
    /// If `text` is no whole number, with a message that says so.
    pub fn parse_amount(text: &str) -> Result<u64, &'static str> {
        let is_whole = |number: &f64| number.fract() == 0.0 && *number >= 0.0;
        let spelt_out = || text.parse().ok().filter(is_whole).map(|number: f64| number as u64);
        text.parse().ok().or_else(spelt_out).ok_or("expected a whole number, such as 5000 or 2e9")
    }

    /// The value that a run gets if it is given `value`, as some limits have a floor or a ceiling.
    pub fn in_range(self, value: u64) -> u64 {
        match self {
            Self::TimeoutMs | Self::CallTimeoutMs => value.min(MAX_TIMEOUT_MS),
            Self::MemoryBytes | Self::ValueBytes | Self::ConsoleOutputBytes | Self::CodeLength => {
                value.min(MAX_GUEST_BYTES)
            }
            Self::ConcurrentCalls => value.max(1),
            _ => value,
        }
    }
}

impl Level {
    /// Every level, from the tightest.
    pub const ALL: [Self; 4] = [Self::Strict, Self::Secure, Self::Standard, Self::Permissive];

    /// The name in lower case. Any letter case parses.
    pub const fn name(self) -> &'static str {
        ["strict", "secure", "standard", "permissive"][self as usize]
    }

    /// The default of `limit` at this level.
    pub const fn limit(self, limit: Limit) -> u64 {
        limit.row().by_level[self as usize]
    }
}

macro_rules! named {
    ($type:ty) => {
        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(name: &str) -> Result<Self, UnknownName> {
                let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
                found.ok_or_else(|| UnknownName {
                    name: name.into(),
                    known: Self::ALL.map(Self::name).into(),
                })
            }
        }

        impl TryFrom<String> for $type {
            type Error = UnknownName;

            fn try_from(name: String) -> Result<Self, UnknownName> {
                name.parse()
            }
        }

        impl From<$type> for &'static str {
            fn from(it: $type) -> Self {
                it.name()
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "enum": Self::ALL.map(Self::name) })
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

named!(Level);
named!(Limit);

/// Limits that were set explicitly, and so win over any level.
pub(crate) type Overrides = BTreeMap<Limit, u64>;

/// The value of every limit, for one run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "Overrides", into = "Overrides")]
pub(crate) struct Limits([u64; Limit::ALL.len()]);

impl Limits {
    /// The limits of `level` with `overrides` applied, of which later ones win.
    pub fn new<'a>(
        level: Level,
        overrides: impl IntoIterator<Item = (&'a Limit, &'a u64)>,
    ) -> Self {
        let mut values = Limit::ALL.map(|limit| level.limit(limit));
        for (&limit, &value) in overrides {
            values[limit as usize] = limit.in_range(value);
        }
        Self(values)
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self[Limit::TimeoutMs])
    }

    /// The timeout of one call. The largest value means none, which saves each call a timer.
    pub fn call_timeout(&self) -> Option<Duration> {
        let ms = self[Limit::CallTimeoutMs];
        (ms < MAX_TIMEOUT_MS).then(|| Duration::from_millis(ms))
    }
}

impl Index<Limit> for Limits {
    type Output = u64;

    fn index(&self, limit: Limit) -> &u64 {
        &self.0[limit as usize]
    }
}

/// A limit that is newer than a journal does not bind that journal's run.
impl From<Overrides> for Limits {
    fn from(stored: Overrides) -> Self {
        Self(Limit::ALL.map(|limit| limit.in_range(*stored.get(&limit).unwrap_or(&u64::MAX))))
    }
}

impl From<Limits> for Overrides {
    fn from(limits: Limits) -> Self {
        Limit::ALL.into_iter().zip(limits.0).collect()
    }
}

/// The wall-clock time, in milliseconds since the Unix epoch.
pub(crate) fn unix_millis() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, millis)
}

pub(crate) fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
