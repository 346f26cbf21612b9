"""The keyword arguments of sandboxes and runs, and their JSON."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from ._tools.call import Call, Decision
from ._tools.tool import Handler, Tools
from ._types import CallRecord, Event, Level, Limits, Pending, Ruling

Path: TypeAlias = str | os.PathLike[str]
Rulings: TypeAlias = Iterable[Ruling] | None


class _TextRule(TypedDict):
    name: str
    pattern: str


class TextRule(_TextRule, total=False):
    """A regex that blocks or rewrites a script, or else warns."""

    replacement: str
    blocking: bool


class _Settings(TypedDict, total=False):
    """What a sandbox gives each run, and a run may add to or override."""

    level: Level
    limits: Limits
    globals: Mapping[str, Any]
    """Frozen values that scripts see."""
    prelude: str
    """Trusted JavaScript that runs before the script."""
    time_zone: str
    """An IANA name. The default is UTC."""


class SandboxOptions(_Settings, total=False):
    """The settings of a `Sandbox`."""

    fallback: Handler
    """Handles a call to any name that is no tool."""
    allow: Sequence[str]
    block: Sequence[str]
    ask: Sequence[str]
    """Globs of the tools whose calls wait for an approval."""
    consent: Sequence[str]
    """Calls to destructive tools wait for an approval, unless they match one of these globs."""
    policy: Callable[[Call, list[CallRecord]], Decision | Awaitable[Decision]]
    """Judges each call that the globs let through, given the run's earlier calls."""
    mcp: Path | Mapping[str, Any]
    """A file that lists MCP servers, or what it would hold."""
    validate: bool
    transform: bool
    text_rules: Sequence[TextRule]
    max_concurrent_runs: int
    park_after_ms: int
    """How long a live run keeps its instance while it waits for a ruling."""
    cache: bool
    """Whether the compiled guest is kept on disk, which it is by default."""
    cache_dir: Path


class CallOptions(TypedDict, total=False):
    """How the program takes part in a run."""

    context: Any
    """Reaches tools and the policy as `Call.context`. The script cannot see it."""
    on_event: Callable[[Event], object]
    """Hears each event, in order, on the caller's thread."""
    on_pending: Callable[[list[Pending]], Rulings | Awaitable[Rulings]]
    """Rules on the calls that wait. If it gives `None` or fails, the run pauses."""
    record: bool
    """The report has the journal even if the run does not pause."""
    journal_file: Path
    """A new file, to which the journal is written ahead."""
    journal_store: Callable[[str, int, list[str]], object]
    """Takes the run's id, an index and lines, and appends them or raises."""


class _ToolOptions(CallOptions, total=False):
    tools: Tools
    """The run's own tools, which come before the sandbox's."""
    fallback: Handler


class RunOptions(_Settings, _ToolOptions, total=False):
    """The settings of a new run."""

    state: Mapping[str, Any] | None
    """What the script can `load`."""
    seed: int


class RulingOptions(TypedDict, total=False):
    """Rulings on pending calls, by their ids."""

    approve: Iterable[int]
    deny: Iterable[int] | Mapping[int, str]
    """The ids to deny, each with a reason for the script or without."""
    answer: Mapping[int, Any]
    fail: Mapping[int, str]
    rulings: Iterable[Ruling]
    by: str
    """Who gave them, for the journal."""


class ResumeOptions(_ToolOptions, RulingOptions, total=False):
    """The settings of a resumed run. All others are its journal's."""

    approve_all: bool
    """Approves the calls that are pending for the reason `ask`."""
    trust: Sequence[str]
    """Globs of the tools that need no consent in this resume."""


SETTINGS = {*_Settings.__annotations__, "state", "seed"}


def check_names(given: Mapping[str, object], known: Collection[str], noun: str = "option") -> None:
    for name in given:
        if name not in known:
            from difflib import get_close_matches

            near = "".join(f"; did you mean {it!r}?" for it in get_close_matches(name, known, n=1))
            raise TypeError(f"there is no {noun} {name!r}{near}")


def check_kind(name: str, value: object, kind: type, noun: str) -> None:
    if not isinstance(value, kind) or isinstance(value, str | bytes):
        raise TypeError(f"{name} must be {noun}, and is of type {type(value).__name__}")


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


def to_json(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options with their names in camelCase. One that is `None` counts as left out."""
    json = {camel(name): value for name, value in options.items() if value is not None}
    if limits := json.get("limits"):
        check_kind("limits", limits, Mapping, "a dictionary")
        check_names(limits, Limits.__annotations__, "limit")
        # Python writes a million as 1e6, which is a float.
        json["limits"] = {
            name: int(it) if isinstance(it, float) and it.is_integer() else it for name, it in to_json(limits).items()
        }
    return json


def rulings_json(rulings: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    rulings = list(rulings)
    for ruling in rulings:
        check_kind("each ruling in the list", ruling, Mapping, "a dictionary")
        check_kind("the id of a call", ruling.get("id"), int, "an int, such as `report.pending[0].id`")
    return [to_json(ruling) for ruling in rulings]


def take_rulings(options: dict[str, Any]) -> list[dict[str, Any]]:
    """Takes the `RulingOptions` out of `options`."""

    def take(name: str, kind: type, noun: str) -> Any:
        if (value := options.pop(name, None)) is None:
            return {}
        check_kind(name, value, kind, noun)
        return value

    approve, deny = (take(name, Iterable, "a list of ids") for name in ("approve", "deny"))
    answer, fail = (take(name, Mapping, "a dictionary by id") for name in ("answer", "fail"))
    rulings = take("rulings", Iterable, "a list")
    reasons = deny if isinstance(deny, Mapping) else {}
    return rulings_json(
        [
            *({"id": id, "action": "approve"} for id in approve),
            *({"id": id, "action": "deny", "message": reasons.get(id)} for id in deny),
            *({"id": id, "action": "answer", "value": value} for id, value in answer.items()),
            *({"id": id, "action": "fail", "message": message} for id, message in fail.items()),
            *rulings,
        ]
    )
