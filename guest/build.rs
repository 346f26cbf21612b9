//! Sizes the stack that lies in wasm memory.

/// Scripts may use less than this: see `src/setup.rs`. After each run the host scans every page
/// table that was ever used, and one covers 2 MiB. Most runs stay in the top 32 KiB of the stack,
/// so the rest gets no table, which takes 4% off an empty run.
const STACK_BYTES: usize = (2 << 20) + (32 << 10);

fn main() {
    println!("cargo::rustc-link-arg-cdylib=-zstack-size={STACK_BYTES}");
    println!("cargo::rerun-if-changed=build.rs");
}
