"""The sandbox."""

from __future__ import annotations

import atexit
import weakref
from typing import TYPE_CHECKING, Any

from . import _native
from ._bridge import Job, perform, perform_sync
from ._live import LiveRun
from ._options import ResumeOptions, RunOptions, SandboxOptions, check_names, to_json
from ._runs import Journal, Runner, from_journal
from ._tools.tool import Callback, Tools, describe
from ._types import Declared, Findings, Report
from ._values import write_settings

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Sandbox:
    """Runs scripts, each in a fresh instance. Build one, and share it among tasks and threads.

    Whatever a script does, its run gives a report. A faulty argument raises `TypeError` or `ValueError`.
    Each method that ends in `_sync` blocks, and works on any thread, with a running event loop or without.
    """

    def __init__(self, tools: Tools | None = None, **options: Unpack[SandboxOptions]) -> None:
        callbacks: list[Callback] = []
        policy = options.get("policy")
        self._native = _native.Sandbox(settings_json(tools, options, callbacks))
        self._runner = Runner(self._native, callbacks, None if policy is None else Callback(policy))
        if options.get("mcp") is not None:
            _with_servers.add(self)

    async def run(self, code: str, **options: Unpack[RunOptions]) -> Report:
        """Runs a script until it ends or pauses. Cancelling the task ends the run, and cancels its tools."""
        return Report(await perform(self._runner.task("run", {"request": {"code": code}}, options, RunOptions)))

    def run_sync(self, code: str, **options: Unpack[RunOptions]) -> Report:
        """As `run`. Ctrl-C ends the run."""
        return Report(perform_sync(self._runner.task("run", {"request": {"code": code}}, options, RunOptions)))

    async def resume(self, journal: Journal, **options: Unpack[ResumeOptions]) -> Report:
        """Goes on with a run that paused or crashed, in any process. No finished call is made again."""
        return Report(await perform(self._runner.task("run", from_journal(journal), options, ResumeOptions)))

    def resume_sync(self, journal: Journal, **options: Unpack[ResumeOptions]) -> Report:
        """As `resume`."""
        return Report(perform_sync(self._runner.task("run", from_journal(journal), options, ResumeOptions)))

    async def start(self, code: str, **options: Unpack[RunOptions]) -> LiveRun:
        """Starts a run that takes rulings while it lives."""
        return await LiveRun._start(self._runner.task("start", {"request": {"code": code}}, options, RunOptions))

    async def start_from(self, journal: Journal, **options: Unpack[ResumeOptions]) -> LiveRun:
        """Resumes a run as a live one."""
        return await LiveRun._start(self._runner.task("start", from_journal(journal), options, ResumeOptions))

    async def replay(self, journal: Journal) -> Report:
        """Runs a script against its journal, with no tools and no waiting."""
        return Report(await perform(self._runner.job({"replay": from_journal(journal)})))

    def replay_sync(self, journal: Journal) -> Report:
        """As `replay`."""
        return Report(perform_sync(self._runner.job({"replay": from_journal(journal)})))

    async def check(self, code: str) -> Findings:
        """What the guard says of a script. Nothing runs."""
        return Findings(await perform(Job(self._native, {"check": code})))

    def check_sync(self, code: str) -> Findings:
        """As `check`."""
        return Findings(perform_sync(Job(self._native, {"check": code})))

    async def search(self, query: str = "") -> list[Declared]:
        """The TypeScript declarations of the tools that match, best first. An empty query matches all."""
        return [Declared(it) for it in await perform(Job(self._native, {"search": query}))]

    def search_sync(self, query: str = "") -> list[Declared]:
        """As `search`."""
        return [Declared(it) for it in perform_sync(Job(self._native, {"search": query}))]

    def prompt(self) -> str:
        """The text that tells a model how to write scripts for this sandbox."""
        return str(perform_sync(Job(self._native, "prompt")))

    async def close(self) -> None:
        """Stops the sandbox's MCP servers. One that has none needs no closing."""
        await perform(Job(self._native, "close"))

    def close_sync(self) -> None:
        """As `close`."""
        perform_sync(Job(self._native, "close"))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_sync()


_with_servers: weakref.WeakSet[Sandbox] = weakref.WeakSet()


@atexit.register
def _stop_servers() -> None:
    """Stops the MCP servers at exit, since one that does not end with its input would outlive the interpreter."""
    for sandbox in list(_with_servers):
        sandbox.close_sync()


def settings_json(tools: Tools | None, given: SandboxOptions, callbacks: list[Callback]) -> str:
    check_names(given, SandboxOptions.__annotations__)
    options: dict[str, Any] = {**given, "policy": given.get("policy") is not None}
    fallback, mcp = options.pop("fallback", None), given.get("mcp")
    if tools is not None or fallback is not None:
        options["tools"] = describe(tools, fallback, callbacks)
    if mcp is not None:
        options["mcp"] = {"config" if hasattr(mcp, "keys") else "file": mcp}
    return write_settings(to_json(options))
