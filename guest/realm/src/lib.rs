//! What the guest's crates share: ways to read values that a script cannot tamper with, and to
//! define globals as the built-in ones are.

mod define;
#[expect(unsafe_code, reason = "the engine's C interface")]
pub mod engine;
mod entries;
mod file;
pub mod intrinsics;
mod kind;
mod text;

pub use define::{define, define_function};
pub use entries::{Entries, Remaining};
pub use file::run_file;
pub use kind::Kind;
pub use text::{code_units, text_of, well_formed};
