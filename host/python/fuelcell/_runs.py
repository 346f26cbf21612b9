"""Makes a job of a run's keyword arguments."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from . import _native
from ._bridge import Job
from ._options import SETTINGS, check_kind, check_names, take_rulings, to_json
from ._tools.tool import Callback, describe

Journal: TypeAlias = str | Sequence[str] | os.PathLike[str]
"""A journal's text, its lines, or the `Path` of its file."""


class Runner:
    """The native half of a sandbox or of an agent, with the functions that all its runs may call."""

    def __init__(self, source: _native.Sandbox | _native.Agent, tools: list[Callback], policy: Callback | None) -> None:
        self.source = source
        self.tools = tools
        self.policy = policy

    def job(self, operation: object) -> Job:
        job = Job(self.source, operation)
        job.is_run = True
        job.tools = self.tools
        if self.policy:
            job.policy = self.policy
        return job

    def task(self, verb: str, task: dict[str, Any], given: Mapping[str, Any], known: type) -> Job:
        """Makes the job for `verb`. `task` has its subject, and gains the options, which are of the type `known`."""
        if not given:
            return self.job({verb: task})
        check_names(given, known.__annotations__)
        options = {name: value for name, value in given.items() if value is not None}
        request = task.get("request", task)
        request |= to_json({name: options.pop(name) for name in SETTINGS & options.keys()})
        tools = self.tools
        if "tools" in options or "fallback" in options:
            tools = tools.copy()
            request["tools"] = describe(options.pop("tools", None), options.pop("fallback", None), tools)
        context, on_event, on_pending, store = (
            options.pop(name, None) for name in ("context", "on_event", "on_pending", "journal_store")
        )
        flags = {"events": on_event is not None, "attend": on_pending is not None, "store": store is not None}
        rulings = take_rulings(options)
        if "journal_file" in options and "options" in task:
            raise ValueError("a run that is resumed from a file goes on in that file")
        task["options"] = task.get("options", {}) | to_json(options) | flags | {"rulings": rulings}

        job = self.job({verb: task})
        job.tools, job.context = tools, context
        if on_event is not None:
            job.on_event = _listener(on_event)
        if on_pending is not None:
            job.on_pending = Callback(on_pending)
        if store is not None:
            job.store = Callback(store)
        return job


def from_journal(journal: Journal) -> dict[str, Any]:
    """The start of the task that goes on with `journal`."""
    if isinstance(journal, os.PathLike):
        return {"options": {"journalFile": journal}}
    if journal is None:
        raise TypeError("the journal is None: a report has one only if its run paused or was recorded")
    if isinstance(journal, str):
        if journal and not journal.lstrip("\ufeff \t\r\n").startswith("{"):
            raise ValueError("this text is no journal; give a journal's file as a `Path`")
        return {"journal": journal}
    check_kind("a journal", journal, Iterable, "the text in `report.journal`, its lines, or a `Path`")
    return {"journal": "\n".join([*journal, ""])}


def _listener(on_event: Callable[..., object]) -> Callable[..., object]:
    if Callback(on_event).is_async:
        raise TypeError("on_event is a plain function; to await between events, use `start` and `events`")
    return on_event
