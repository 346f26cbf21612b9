//! Everything that knows of wasmtime.

#[expect(unsafe_code, reason = "loads compiled machine code")]
mod code;
mod directory;
mod engines;
mod file_size;
mod host_state;
mod instance;
#[allow(unsafe_code, reason = "calls glibc, where that is the allocator")]
mod instance_count;
#[allow(unsafe_code, reason = "asks Linux for huge pages")]
mod private;

pub(crate) use bindings::fuelcell::guest::types::{
    Cause, Failure as GuestFailure, Position, Progress, Script, Timer,
};
pub(crate) use engines::Engines;
pub(crate) use host_state::{Failure, HostState};
pub(crate) use instance::Instance;

/// The guest as a portable wasm component, which any host of `wit/guest.wit` can run.
pub static GUEST_COMPONENT: &[u8] = include_bytes!("../../guest/guest.wasm");

/// The hash of the guest's sources, which its builder puts last in the component.
pub(crate) fn guest_hash() -> &'static str {
    let hash = GUEST_COMPONENT.last_chunk::<64>().and_then(|hash| str::from_utf8(hash).ok());
    hash.expect("the guest ends with a SHA-256 in hex")
}

mod bindings {
    wasmtime::component::bindgen!({
        path: "guest/guest.wit",
        imports: { default: trappable },
        exports: { default: async },
        ownership: Borrowing { duplicate_if_necessary: false },
    });
}

#[cfg(test)]
mod tests;
