#!/usr/bin/env python3
"""Prints the licence notices of all that the guest embeds, from each part's own files.

    guest/notices.py > host/runtime/guest/NOTICES.txt

It needs the guest's toolchain, for the C library's notice.
"""

import json
import subprocess
from pathlib import Path

GUEST = Path(__file__).resolve().parent
TARGET = "wasm32-wasip1"
RULE = "=" * 80
HEADER = """\
guest.wasm holds the work of others, under the licences below. Keep this file with any copy of it,
and with any program that embeds it. Where a part offers a choice that includes MIT, MIT is taken.
The time zone data comes from the IANA Time Zone Database, which is in the public domain.
guest/notices.py writes this file."""


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=GUEST, text=True)


def linked_crates() -> dict[tuple[str, str], tuple[str, Path]]:
    """The licence and folder of each crate, less our own and those that only run in the build."""
    tree = ["--edges", "normal,no-proc-macro", "--target", TARGET, "--prefix", "none"]
    lines = output("cargo", "tree", "--locked", *tree).splitlines()
    linked = {tuple(line.split()[:2]) for line in lines}
    options = ["--locked", "--format-version", "1", "--filter-platform", TARGET]
    metadata = json.loads(output("cargo", "metadata", *options))
    return {
        (crate["name"], crate["version"]): (crate["license"], Path(crate["manifest_path"]).parent)
        for crate in metadata["packages"]
        if (crate["name"], "v" + crate["version"]) in linked
        and crate["id"] not in metadata["workspace_members"]
    }


def licence_files(licence: str, folder: Path) -> list[Path]:
    mit = sorted(folder.glob("LICENSE-MIT*")) if "MIT" in licence.split(" OR ") else []
    return (mit or sorted(folder.glob("LICENSE*"))) + sorted(folder.glob("NOTICE*"))


def parts() -> dict[str, list[Path]]:
    crates = linked_crates()
    folders = {name: folder for (name, _), (_, folder) in crates.items()}
    rust = Path(output("rustc", "--print", "sysroot").strip(), "share/doc/rust/licenses")
    apache_with_llvm_exception = [rust / "Apache-2.0.txt", rust / "LLVM-exception.txt"]
    # These are published without the licence file of their repository.
    unfiled = {
        "javy": apache_with_llvm_exception,
        "rquickjs-core": [folders["rquickjs"] / "LICENSE"],
        "rquickjs-sys": [folders["rquickjs"] / "LICENSE"],
    }
    unicode = [folders["icu_provider"] / "LICENSE"]
    return {
        "QuickJS (quickjs-ng), patched": [folders["rquickjs-sys"] / "quickjs/LICENSE"],
        "wasi-libc, with musl and cloudlibc": [Path("/usr/share/doc/wasi-libc/copyright")],
        "The Rust standard library, by the Rust Project Developers": [rust / "Apache-2.0.txt"],
        "Rust's compiler-builtins, with code from LLVM's compiler-rt": apache_with_llvm_exception,
        "Locale data from CLDR, and tables from the Unicode Character Database": unicode,
    } | {
        f"{name} {version}": unfiled.get(name) or licence_files(*crate)
        for (name, version), crate in sorted(crates.items())
    }


def main() -> None:
    # Texts that differ only in spacing are given once.
    notices: dict[str, tuple[str, list[str]]] = {}
    for part, files in parts().items():
        if not files:
            raise SystemExit(f"{part} has no licence file")
        for file in files:
            text = file.read_text(encoding="utf-8").strip("\n")
            notices.setdefault("".join(text.split()), (text, []))[1].append(part)
    print(HEADER)
    for text, names in notices.values():
        print("", RULE, *names, RULE, "", text, sep="\n")


if __name__ == "__main__":
    main()
