//! The store of runs behind `fuelcell mcp`, `fuelcell runs` and `fuelcell serve`, with the HTTP API
//! and the approvals page. This is no API: to embed fuelcell, use its own crate.
#![doc(hidden)]

mod abridged;
mod error;
mod http;
mod runs;
mod secret;
mod store;
mod telemetry;

pub use error::{Error, Result};
pub use http::{Quotas, Service};
pub use runs::{Fleet, RunSetup, Runs};
pub use store::{
    Delivery, Filter, Message, Record, Role, Scope, Status, Store, Summary, Token, timestamp,
};
pub use telemetry::Telemetry;
