//! Sizes the stack that lies in wasm memory.

/// The default of 1 MiB is too small for 2,000 levels of nested callbacks.
const STACK_BYTES: usize = 1536 << 10;

fn main() {
    println!("cargo::rustc-link-arg-cdylib=-zstack-size={STACK_BYTES}");
    println!("cargo::rustc-env=STACK_BYTES={STACK_BYTES}");
    println!("cargo::rerun-if-changed=build.rs");
}
