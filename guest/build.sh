#!/usr/bin/env bash
# Builds the guest and writes the component that the runtime embeds.
# OUT=path writes it there instead. With NAMES=1 it keeps function names, for a profiler.
# toolchain.sh has more switches.
set -euo pipefail
out=${OUT:+$(realpath -m "$OUT")}
[[ -n $out || -z ${SPEED:-}${COLLECT:-} ]] || { echo "a build for testing needs OUT" >&2; exit 1; }
cd "$(dirname "$0")"

./toolchain.sh build --release
features=(--enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext
    --enable-reference-types --enable-multivalue ${NAMES:+--debuginfo})
target/bin/wasm-merge "${features[@]}" -o target/linked.wasm \
    target/wasm32-wasip1/release/fuelcell_guest.wasm guest wasi-stubs.wat wasi_snapshot_preview1
# Inlining every function that has one caller would undo the splits that help Cranelift.
target/bin/wasm-opt "${features[@]}" -O2 --one-caller-inline-max-function-size=0 \
    -o target/optimised.wasm target/linked.wasm

# Building with the whole workspace's features reuses the wasmtime that the tests have built.
cd ..
cargo build --quiet --workspace --bin fuelcell-guest-builder
"${CARGO_TARGET_DIR:-target}/debug/fuelcell-guest-builder" \
    guest/target/optimised.wasm "${out:-host/runtime/guest/guest.wasm}" "$(guest/sources-hash.sh)"
# A packaged crate can hold only what lies inside its own folder.
[[ -n $out ]] || cp wit/guest.wit host/runtime/guest/
