//! The native half of the Node package. `lib/native.ts` declares what it exports.
//!
//! Options, requests and outcomes cross as JSON text, which V8 reads and writes faster than an
//! addon can build objects.

// A test build, such as clippy's, exports nothing to Node, so all of this would be dead code.
#![cfg(not(test))]

mod bridge;
mod estree;
mod guard;
mod sandbox;

use std::fmt::Display;

use napi_derive::napi;

/// Runs the `fuelcell` command, and gives its exit status.
#[napi]
pub fn command(arguments: Vec<String>) -> u8 {
    fuelcell_bindings::command(arguments.into_iter().map(Into::into))
}

/// The exception for what the programmer got wrong.
fn invalid(error: impl Display) -> napi::Error {
    napi::Error::new(napi::Status::InvalidArg, error.to_string())
}

fn write(value: &impl serde::Serialize) -> napi::Result<String> {
    serde_json::to_string(value).map_err(invalid)
}
