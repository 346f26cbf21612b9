//! What the Python and Node packages share. This is no API: in Rust, use the crate `fuelcell`.
//!
//! Rust never calls into the other language, the *host*. The host gives a [`Bridge`] some [`Work`],
//! and takes [`Message`]s from it: a tool to call, an event, an outcome. It runs its tools on its own
//! event loop, and hands back each [`Answer`]. Options, requests and outcomes are JSON text.

mod agent;
mod bridge;
mod drive;
pub mod fork;
mod guard;
mod live;
mod options;
mod process;
mod sandbox;
mod schema;
mod tools;

pub use agent::Agent;
pub use bridge::{Answer, Bridge, CallInfo, JobMessage, Message, Work};
pub use fuelcell::{BoxError as Error, Json};
pub use fuelcell_cli::run as command;
pub use guard::{check, transform, write_transformed};
pub use live::LiveRun;
pub use sandbox::Sandbox;
pub use schema::schema;

/// A result whose error is a sentence for the programmer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Reads what the host sent. The error names the field, as the programmer never saw the text.
///
/// # Errors
/// If `json` is no `T`.
pub fn read<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).or_else(|_| {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(
            |error| fuelcell::json_text::without_place(&error.to_string(), error.inner()).into(),
        )
    })
}

fn write(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}
