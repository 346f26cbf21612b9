//! The guest: QuickJS as a state machine behind the interface in `wit/`.

#[expect(unsafe_code, reason = "stands in for libc")]
mod bytes;
mod calls;
mod clock;
mod console;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod dates;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod decimals;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod engine;
mod failure;
mod halt;
#[expect(unsafe_code, reason = "an allocator")]
mod heap;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod loops;
mod methods;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod position;
mod random;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod rejections;
#[expect(unsafe_code, reason = "the generated exports")]
mod run;
#[expect(unsafe_code, reason = "the entry point of the snapshot")]
mod setup;
mod state;
mod timers;
mod tools;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod units;
mod values;

mod wit {
    wit_bindgen::generate!({ path: "../wit", default_bindings_module: "crate::wit" });

    pub use fuelcell::guest::types::{Cause, Failure, Timer};

    /// The longest name of a tool, or key of `tools` or of the state, that the host is sent.
    pub const MAX_NAME_BYTES: usize = 1024;
}

// Only the engine's C calls the translator, so it must be linked by name.
use fuelcell_translator as _;
