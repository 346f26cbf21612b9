#!/usr/bin/env python3
"""Reads and writes cases, in the form that README.md gives. As a command, it prints their batch requests.

cases.py PATH...
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Case = dict[str, Any]

REQUEST_KEYS = ("id", "code", "tools", "level", "limits", "seed", "state", "timeZone", "globals", "prelude")
EXPECTATION_KEYS = ("value", "error", "line", "warning", "console", "toolCalls", "stateAfter")
LABEL_KEYS = ("kind",)
WIDTH = 120

# A heading, a fenced block, or a fence that is never closed. All else on a page is prose.
PART = re.compile(
    r"^## (?P<id>[^\n]+)$|^(?P<fence>`{3,})(?P<language>\w*)\n(?P<text>.*?)\n(?P=fence)$|^ *```", re.MULTILINE | re.DOTALL
)


def files(paths: Iterable[str]) -> Iterator[Path]:
    """A folder stands for the pages under it, but `unseen` is read only when it is named."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        for page in sorted(path.rglob("*.md")):
            if page.name != "README.md" and "unseen" not in page.relative_to(path).parts:
                yield page


def read(path: Path) -> list[Case]:
    """The cases of a page or of a `.jsonl` file. A mistake in one ends the program."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        cases = parse_lines(text) if path.suffix == ".jsonl" else parse_page(text)
        validate(cases)
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    return cases


def parse_lines(text: str) -> list[Case]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def parse_page(text: str) -> list[Case]:
    cases: list[Case] = []
    for part in PART.finditer(text):
        try:
            if part["id"]:
                cases.append({"id": part["id"]})
                continue
            if not cases or part["language"] not in ("js", "json"):
                raise ValueError("expected a closed `js` or `json` block, under a case's heading")
            fields = json.loads(part["text"]) if part["language"] == "json" else {"code": part["text"]}
            if repeated := cases[-1].keys() & fields:
                raise ValueError(f"{cases[-1]['id']} already has {', '.join(sorted(repeated))}")
            cases[-1].update(fields)
        except ValueError as error:
            line = text.count("\n", 0, part.start()) + 1
            raise ValueError(f"the block at line {line}: {error}") from error
    return cases


def validate(cases: list[Case]) -> None:
    if not cases:
        raise ValueError("it has no cases")
    ids = set()
    for case in cases:
        name = case.get("id")
        if unknown := case.keys() - {*REQUEST_KEYS, *EXPECTATION_KEYS, *LABEL_KEYS}:
            raise ValueError(f"{name} has an unknown key: {', '.join(sorted(unknown))}")
        if name is None or "code" not in case:
            raise ValueError(f"{name} needs an id and a script")
        if name in ids:
            raise ValueError(f"two cases are named {name}")
        ids.add(name)


def request(case: Case) -> Case:
    fields = {key: case[key] for key in REQUEST_KEYS if key in case}
    if isinstance(case["code"], list):
        fields["code"] = "".join(text * repeats for text, repeats in case["code"])
    return fields


def run(command: list[str], cases: list[Case]) -> tuple[list[Case | None], int]:
    """Sends the cases to a command that speaks `fuelcell batch`. Gives each one's report, and the exit status."""
    # Requests are numbered, because two files may use the same id.
    requests = "".join(json.dumps({**request(case), "id": number}) + "\n" for number, case in enumerate(cases))
    batch = subprocess.run(command, input=requests.encode(), stdout=subprocess.PIPE, check=False)
    reports = {report["id"]: report for report in map(json.loads, batch.stdout.splitlines())}
    return [reports.get(number) for number in range(len(cases))], batch.returncode


def json_block(fields: Case) -> str:
    return f"```json\n{layout(fields, '', 0)}\n```"


def layout(value: Any, indent: str, column: int) -> str:
    """JSON in which an object or an array is broken over lines only if it does not fit on one."""
    flat = "".join(map(visible, json.dumps(value, ensure_ascii=False)))
    if column + len(flat) < WIDTH or not value or not isinstance(value, (dict, list)):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        heads = [f"{inner}{layout(key, '', 0)}: " for key in value]
        lines = [head + layout(item, inner, len(head)) for head, item in zip(heads, value.values())]
    else:
        lines = [inner + layout(item, inner, len(inner)) for item in value]
    return flat[0] + "\n" + ",\n".join(lines) + "\n" + indent + flat[-1]


def visible(character: str) -> str:
    """Escapes what a reader could not see, such as a no-break space or a direction mark."""
    is_hidden = character != " " and unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp", "Zs")
    return json.dumps(character)[1:-1] if is_hidden else character


if __name__ == "__main__":
    for file in files(sys.argv[1:] or sys.exit(__doc__)):
        for each in read(file):
            print(json.dumps(request(each)))
