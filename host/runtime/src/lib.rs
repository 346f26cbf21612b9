//! Runs untrusted, model-written JavaScript that calls your tools.
//!
//! Each script is checked, then run in a fresh wasm instance under limits on time, fuel and memory.
//! It can reach nothing but the tools that you give it.
//!
//! ```
//! use std::time::Duration;
//!
//! use fuelcell::{Level, Limit, Sandbox};
//! use serde_json::json;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let sandbox = Sandbox::builder()
//!     .level(Level::Secure)
//!     .timeout(Duration::from_secs(5))
//!     .limit(Limit::ToolCalls, 10)
//!     .tool("users:list", || async {
//!         Ok(json!([
//!             { "name": "Alice", "active": true },
//!             { "name": "Bob", "active": false },
//!             { "name": "Charlie", "active": true },
//!         ]))
//!     })
//!     .tool("math:add", |(a, b): (i64, i64)| async move { Ok(a + b) })
//!     .build()?;
//!
//! let report = sandbox
//!     .run(
//!         "const users = await callTool('users:list');
//!          const activeUsers = users.filter(u => u.active);
//!          const sum = await callTool('math:add', 10, 20);
//!          return { activeCount: activeUsers.length, sum, names: activeUsers.map(u => u.name) };",
//!     )
//!     .await;
//!
//! assert_eq!(report.stats.tool_call_count, 2);
//! assert_eq!(
//!     report.parse::<serde_json::Value>()?,
//!     json!({ "activeCount": 2, "sum": 30, "names": ["Alice", "Charlie"] }),
//! );
//! # Ok(())
//! # }
//! ```
//!
//! A [`Sandbox`] is built once and shared. A [`Run`] takes what differs between scripts, such as a
//! tenant's [`Tools`], and always ends in a [`Report`]. A call that needs a person's approval waits
//! for a [`Ruling`] through a [`RunHandle`], or the run pauses into a [`Journal`], from which any
//! process can [resume](Sandbox::resume) it.

mod agent;
mod catalogue;
mod clip;
mod draft;
mod error;
mod events;
mod execution;
mod findings;
mod handle;
mod journal;
mod json;
// This module is for the other crates of this project, and is no part of the API.
#[doc(hidden)]
pub mod json_text;
mod limits;
mod policy;
mod random;
mod reach;
mod report;
mod request;
mod ruling;
mod run;
mod sandbox;
#[cfg(feature = "schema")]
mod schema_rule;
mod state;
mod telemetry;
mod tools;
mod wasm;

pub use agent::{
    Agent, Conversation, DEFAULT_BUDGET, Definition, Image, MIN_BUDGET, Namespace, Reply, Step,
};
#[doc(hidden)]
pub use agent::{Change, Loss};
pub use catalogue::Catalogue;
#[doc(hidden)]
pub use clip::clip;
pub use error::{BuildError, ErrorCode, LimitReached, RunError};
pub use events::{Ending, Event, Events, NumberedEvent};
pub use execution::Account;
pub use findings::Findings;
pub use fuelcell_guard as guard;
pub use handle::RunHandle;
pub use journal::{Journal, JournalError, JournalFile, JournalStore};
pub use json::Json;
#[doc(hidden)]
pub use json::is_invisible;
pub use limits::{Level, Limit, UnknownName};
#[doc(hidden)]
pub use policy::DENIED;
pub use policy::{Decision, History};
pub use reach::Reach;
pub use report::{
    CallOutcome, CallRecord, ConsoleLevel, ConsoleLine, Outcome, Pending, PendingReason, Report,
    Stats,
};
pub use request::Request;
pub use ruling::{Action, Ruled, Ruling};
pub use run::Run;
pub use sandbox::{Sandbox, SandboxBuilder};
pub use schemars;
pub use state::{State, Writes};
pub use tokio_util::sync::CancellationToken;
pub use tools::{Call, Handler, Tool, ToolError, Tools};
pub use wasm::GUEST_COMPONENT;

/// An error of any type, as tools and journal stores give them.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;
