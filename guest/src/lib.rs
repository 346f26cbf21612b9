//! The guest: QuickJS as a state machine behind the interface in `wit/`.

#[expect(unsafe_code, reason = "stands in for libc")]
mod bytes;
mod calls;
mod clock;
mod console;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod decimals;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod engine;
mod failure;
#[expect(unsafe_code, reason = "an allocator")]
mod heap;
mod methods;
mod random;
mod rejections;
mod run;
mod setup;
mod state;
mod timers;
mod tools;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod units;
mod values;

#[expect(unsafe_code, reason = "generated")]
mod wit {
    use crate::run::Run;

    wit_bindgen::generate!({ path: "../wit" });
    export!(Run);

    pub use fuelcell::guest::types::{Cause, Failure, Timer};
}

// Only the engine calls it.
use fuelcell_translator as _;

/// The longest name of a tool, or key of `tools` or of the state, that the host is sent.
const MAX_NAME_BYTES: usize = 1024;

/// Ends the run at a limit. No script code runs after this, so none can catch it.
fn halt(limit: wit::Limit) -> ! {
    wit::halt(limit, engine::position(), engine::iterations());
    std::process::abort()
}
