#!/usr/bin/env bash
# Builds the guest and writes the component that the runtime embeds.
# OUT=path writes it there instead. With NAMES=1 it keeps function names, for a profiler.
# toolchain.sh has more switches.
set -euo pipefail
out=${OUT:+$(realpath -m "$OUT")}
[[ -n $out || -z ${SPEED:-}${COLLECT:-}${TRANSLATE:-} ]] || { echo "a build for testing needs OUT" >&2; exit 1; }
cd "$(dirname "$0")"

./toolchain.sh build --release
features=(--enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext
    --enable-reference-types --enable-multivalue ${NAMES:+--debuginfo})
# There are two memories until the one that locale-data.wat imports is resolved.
target/bin/wasm-merge "${features[@]}" --enable-multimemory -o target/linked.wasm \
    target/wasm32-wasip1/release/fuelcell_guest.wasm guest wasi-stubs.wat wasi_snapshot_preview1 \
    locale-data.wat locale-data
# Inlining every function that has one caller would undo the splits that help Cranelift.
# Packing the memory would take the stand-in for the locale data at its word.
target/bin/wasm-opt "${features[@]}" -O2 --one-caller-inline-max-function-size=0 --skip-pass=memory-packing \
    -o target/optimised.wasm target/linked.wasm

# The locale data is that of the ICU in Node 24.
icu=${XDG_CACHE_HOME:-$HOME/.cache}/fuelcell-icu-78.3
[[ -e $icu/lib/libicudata.so ]] || micromamba create -qy -p "$icu" -c conda-forge icu=78.3
cargo run --quiet --package fuelcell-locale-data "$icu/lib/libicudata.so" target/locale-data

# Building with the whole workspace's features reuses the wasmtime that the tests have built.
cd ..
cargo build --quiet --workspace --bin fuelcell-guest-builder
"${CARGO_TARGET_DIR:-target}/debug/fuelcell-guest-builder" \
    guest/target/optimised.wasm guest/target/locale-data \
    "${out:-host/runtime/guest/guest.wasm}" "$(guest/sources-hash.sh)"
# A packaged crate can hold only what lies inside its own folder.
[[ -n $out ]] || cp wit/guest.wit host/runtime/guest/
