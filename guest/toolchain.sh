#!/usr/bin/env bash
# Runs cargo on the guest, for wasm, after installing whatever that needs.
#
#   guest/toolchain.sh build --release
#
# Uses rustup's wasm32-wasip1 target if it is installed, and builds the standard library from
# conda-forge's copy of its source if not. The C toolchain is Debian's.
# With no arguments it only leaves the patched engine in target/engine. For testing the engine,
# SPEED=0 leaves out patches/speed, COLLECT=often makes the collector run very often, and
# TRANSLATE=soon translates every function within its first few steps.
set -euo pipefail
cd "$(dirname "$0")"

engine="rquickjs-sys-0.15.0"
javy="javy-8.1.0"
tools=${XDG_CACHE_HOME:-$HOME/.cache}/fuelcell-toolchain
packages=(clang-19 lld-19 llvm-19 libclang-19-dev wasi-libc libclang-rt-19-dev-wasm32 patch)

if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    sudo=$([[ $EUID == 0 ]] || echo sudo)
    $sudo apt-get update -q
    $sudo apt-get install -qy "${packages[@]}"
fi
if [[ ! -x $tools/bin/wasm-opt ]]; then
    command -v micromamba >/dev/null || { echo "install micromamba first: it fetches binaryen" >&2; exit 1; }
    micromamba create -qy -p "$tools" -c conda-forge "rust-src=$(rustc -V | cut -d' ' -f2)" binaryen=121
fi
mkdir -p target
ln -sfn "$tools/bin" target/bin

# Unpacks a published crate into a folder of target/. In the given part of it, this then applies the
# files that are patches and copies the others.
unpack() {
    local crate=$1 folder=target/$2 part=$3 files=("${@:4}") sum archives file
    sum="$crate $(cat toolchain.sh "${files[@]}" | sha256sum)"
    # Unpacking renews every file's time, which makes cargo build the crate again.
    [[ $sum != "$(cat "$folder/patches.sum" 2>/dev/null)" ]] || return 0
    (cd / && cargo info --quiet "${crate%-*}@${crate##*-}" >/dev/null)
    archives=("${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$crate.crate")
    rm -rf "$folder"
    mkdir "$folder"
    tar -xzmf "${archives[0]}" -C "$folder" --strip-components 1
    for file in "${files[@]}"; do
        case $file in
        *.patch) patch --quiet --force --fuzz=0 --no-backup-if-mismatch -p1 -d "$folder/$part" <"$file" ;;
        *) cp "$file" "$folder/$part" ;;
        esac
    done
    # The engine's crate compiles copies of the files that it knows, which must find the added ones.
    [[ $part == . ]] || sed -i 's/\.extra_warnings(false)/&.include(src_dir)/' "$folder/build.rs"
    echo "$sum" >"$folder/patches.sum"
}

patches=(patches/embedding/* patches/fixes/*)
[[ ${SPEED:-} == 0 ]] || patches+=(patches/speed/*)
unpack $engine engine quickjs "${patches[@]}"
unpack $javy javy . patches/javy.patch
[[ $# -gt 0 ]] || exit 0

export RQUICKJS_SYS_NO_WASI_SDK=1 LIBCLANG_PATH=/usr/lib/llvm-19/lib
export CC_wasm32_wasip1=clang-19 AR_wasm32_wasip1=llvm-ar-19
# No jump tables: LLVM makes one of nearly every wasm `switch`, and an indirect jump can cost as
# much as five comparisons. Lifetime markers would add a `switch` to each `goto` out of a block.
# The linker inlines between C and Rust, provided that both have the same features.
export CFLAGS_wasm32_wasip1="--target=wasm32-wasi --sysroot=/usr -flto=full \
    -mcpu=mvp -msimd128 -msign-ext -mnontrapping-fptoint -fno-jump-tables -Xclang -disable-lifetime-markers"
export BINDGEN_EXTRA_CLANG_ARGS_wasm32_wasip1="--target=wasm32-wasi -isystem /usr/include/wasm32-wasi"
# No bulk memory: `memory.copy` is a call to the host. src/bytes.rs does its work.
flags=(-Ctarget-cpu=mvp "-Ctarget-feature=+simd128,+sign-ext,+nontrapping-fptoint" -Cjump-tables=no)
flags+=(-Clinker-plugin-lto -Clink-self-contained=no -L/usr/lib/wasm32-wasi)
# Panic messages would otherwise carry the paths of the machine that built the guest.
flags+=("--remap-path-prefix=$tools=" "--remap-path-prefix=$PWD=guest")
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do flags+=("--remap-path-prefix=$registry=crates"); done
export CARGO_TARGET_WASM32_WASIP1_RUSTFLAGS=${flags[*]}

target=(--target wasm32-wasip1)
if [[ ! -d $(rustc --print target-libdir "${target[@]}") ]]; then
    export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$tools/lib/rustlib/src/rust/library
    target+=("-Zbuild-std=std,panic_abort")
fi
exec cargo "$1" "${target[@]}" "${@:2}"
