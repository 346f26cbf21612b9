//! Turns JSON text into engine values and back: the only way that values cross the boundary.

mod exotic;
mod invalid;
mod layouts;
mod mentions;
#[expect(unsafe_code, reason = "copies ASCII without checking it twice")]
mod quote;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod raw;
mod read;
mod scan;
mod shapes;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod shortcut;
mod write;

pub use invalid::WriteError;
pub use raw::{Kind, Raw, Text, on_first_use};
pub use read::{ReadError, Reader};
pub use shortcut::{Shortcut, take_over};
pub use write::{Role, Writer};

/// How many arrays and objects may lie inside one another.
const MAX_DEPTH: usize = 100;
