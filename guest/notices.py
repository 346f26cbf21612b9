#!/usr/bin/env python3
"""Prints the licence notices of all that the guest embeds, or that a package of the host links.

    guest/notices.py > host/runtime/guest/NOTICES.txt
    guest/notices.py fuelcell-node

For the guest it needs the guest's toolchain, which has the C library's notice.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

GUEST = Path(__file__).resolve().parent
TARGET = "wasm32-wasip1"
RULE = "=" * 80
GUEST_HEADER = """\
guest.wasm holds the work of others, under the licences below. Keep this file with any copy of it,
and with any program that embeds it. Where a part offers a choice that includes MIT, MIT is taken.
The time zone data comes from the IANA Time Zone Database, which is in the public domain.
guest/notices.py writes this file."""
HOST_HEADER = """\
This package's native library holds the work of others, under the licences below. Keep this file
with any copy of it. Where a part offers a choice that includes MIT, MIT is taken, and the GPL never
is. Each crate's source is published under the name and version given here. The notices of the guest,
which the library embeds, are in a file of their own."""

Crate = dict[str, Any]
Parts = dict[str, list[Path]]


def output(*command: str, folder: Path = GUEST) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def linked_crates(workspace: Path, target: str, *selection: str) -> list[Crate]:
    """Each crate's metadata, less our own crates and those that only run in the build."""
    tree = ["--edges", "normal,no-proc-macro", "--target", target, "--prefix", "none", *selection]
    lines = output("cargo", "tree", "--locked", *tree, folder=workspace).splitlines()
    linked = {tuple(line.split()[:2]) for line in lines}
    options = ["--locked", "--format-version", "1", "--filter-platform", target]
    metadata = json.loads(output("cargo", "metadata", *options, folder=workspace))
    return [
        crate
        for crate in sorted(metadata["packages"], key=lambda it: (it["name"], it["version"]))
        if (crate["name"], "v" + crate["version"]) in linked
        and crate["id"] not in metadata["workspace_members"]
    ]


def folder_of(crate: Crate) -> Path:
    return Path(crate["manifest_path"]).parent


def licence_files(crate: Crate) -> list[Path]:
    def named(pattern: str) -> list[Path]:
        return sorted(filter(Path.is_file, folder_of(crate).glob(pattern)))

    choices = (crate["license"] or "").split(" OR ")
    mit = named("LICENSE-MIT*") if "MIT" in choices else []
    # The GPL's text is left out only where it is one of several choices.
    others = [it for it in named("LICENSE*") if "GPL" not in it.name or len(choices) == 1]
    return (mit or others) + named("NOTICE*")


def standard_texts() -> Path:
    """The folder in which Rust has the usual licences, by their SPDX names."""
    return Path(output("rustc", "--print", "sysroot").strip(), "share/doc/rust/licenses")


def host_parts(package: str) -> Parts:
    texts = standard_texts()
    parts = {"The Rust standard library, by the Rust Project Developers": [texts / "Apache-2.0.txt"]}
    target = output("rustc", "--print", "host-tuple").strip()
    for crate in linked_crates(GUEST.parent, target, "--package", package):
        part, files = f"{crate['name']} {crate['version']}", licence_files(crate)
        if not files:
            # The crate is published without its licence file, so its manifest must name the holders.
            choices = crate["license"].split(" OR ")
            licence = "MIT" if "MIT" in choices else choices[0]
            files = [texts / f"{name}.txt" for name in re.split(" AND | WITH ", licence)]
            part += f", by {', '.join(crate['authors']) or 'its authors'}"
            part += f" ({crate['repository']})" if crate["repository"] else ""
        parts[part] = files
    return parts


def guest_parts() -> Parts:
    crates = linked_crates(GUEST, TARGET)
    folders = {crate["name"]: folder_of(crate) for crate in crates}
    rust = standard_texts()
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
        f"{crate['name']} {crate['version']}": unfiled.get(crate["name"]) or licence_files(crate)
        for crate in crates
    }


def main() -> None:
    header, parts = (HOST_HEADER, host_parts(sys.argv[1])) if sys.argv[1:] else (GUEST_HEADER, guest_parts())
    # Texts that differ only in spacing are given once.
    notices: dict[str, tuple[str, list[str]]] = {}
    for part, files in parts.items():
        if not files:
            raise SystemExit(f"{part} has no licence file")
        for file in files:
            text = file.read_text(encoding="utf-8").strip("\n")
            notices.setdefault("".join(text.split()), (text, []))[1].append(part)
    print(header)
    for text, names in notices.values():
        print("", RULE, *names, RULE, "", text, sep="\n")


if __name__ == "__main__":
    main()
