//! The console and the web globals that scripts assume, behaving as they do in Node.
//!
//! The crate reaches the outside world only through a [`Platform`], and no script can make it
//! panic.

mod console;
mod inspect;
mod web;

pub use inspect::show;
use rquickjs::{Ctx, Result};

/// The severity of a console line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// `console.log`, and the methods that have no severity of their own.
    Log,
    /// `console.info`.
    Info,
    /// `console.warn`, and a failed `console.assert`.
    Warn,
    /// `console.error` and `console.trace`.
    Error,
    /// `console.debug`.
    Debug,
}

/// What the globals need from the guest that embeds them.
#[derive(Clone, Copy)]
pub struct Platform {
    /// Takes the text of one console call, which may hold line breaks.
    pub print: fn(Level, &str),
    /// The time since the run began.
    pub elapsed_ms: fn() -> f64,
    /// When the run began, since the Unix epoch.
    pub start_ms: fn() -> f64,
    /// Overwrites the bytes with random ones.
    pub fill_random: fn(&mut [u8]),
}

/// Defines the globals, once the intrinsics are captured and `setTimeout` exists. It calls nothing
/// of `platform`, so it is safe to run before a snapshot.
pub fn install(ctx: &Ctx<'_>, platform: Platform) -> Result<()> {
    console::install(ctx, platform)?;
    web::install(ctx, platform)
}
