//! What the guest's crates share: the context, ways to read values that a script cannot tamper
//! with, and ways to define globals as the built-in ones are.

#[expect(unsafe_code, reason = "lends a context that lives for ever")]
mod context;
mod define;
#[expect(unsafe_code, reason = "the engine's C interface")]
pub mod engine;
#[expect(unsafe_code, reason = "reads an iterator's state")]
mod entries;
mod file;
#[expect(unsafe_code, reason = "names a lifetime for rquickjs")]
pub mod intrinsics;
mod kind;
mod text;

pub use context::{adopt, context, raw_context};
pub use define::{define, define_function};
pub use entries::{Entries, Remaining};
pub use file::run_file;
pub use kind::Kind;
pub use text::{code_units, text_of, well_formed};
