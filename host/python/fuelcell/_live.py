"""A run that takes rulings while it lives."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from . import _native
from ._bridge import Job, loop_port, perform
from ._options import RulingOptions, check_names, take_rulings
from ._types import Event, Pending, Report

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class LiveRun:
    """The handle of a run, from `Sandbox.start`. Leaving its `async with` block cancels the run.

    If the handle is dropped, the run goes on until it ends or needs a ruling.
    """

    def __init__(self, native: _native.LiveRun, job: Job) -> None:
        self._native = native
        self._job = job
        self._port = loop_port()

    @classmethod
    async def _start(cls, job: Job) -> LiveRun:
        port = loop_port()
        port.begin(job)
        try:
            await port.until(job, lambda: job.started)
        except BaseException:
            port.cancel(job)
            job.started = None
            raise
        # The port keeps the job, which must not keep the handle alive.
        native, job.started = job.started, None
        if native is None:
            raise ValueError(job.failure)
        return cls(native, job)

    @property
    def id(self) -> str:
        """The run's id."""
        return self._native.id()

    async def events(self, start: int = 0) -> AsyncIterator[Event]:
        """Each event from the number `start` on, past ones included, until the run ends."""
        port, job, events = loop_port(), Job(self._native, {"events": start}), deque[Event]()

        def hear(event: Event) -> None:
            events.append(event)
            job.wake()

        job.on_event = hear
        port.begin(job)
        try:
            while events or not job.is_done:
                await port.until(job, lambda: events)
                while events:
                    yield events.popleft()
        finally:
            port.discard(job)

    async def pending(self) -> list[Pending]:
        """Waits until nothing can move without a ruling, and gives the calls that need one."""
        return [Pending(it) for it in await perform(Job(self._native, "pending"))]

    async def report(self) -> Report:
        """Waits as `pending` does, and gives the report so far."""
        return Report(await perform(Job(self._native, "report")))

    async def rule(self, **rulings: Unpack[RulingOptions]) -> None:
        """Takes all of the rulings, or raises `ValueError` and takes none."""
        check_names(rulings, RulingOptions.__annotations__)
        await perform(Job(self._native, {"rule": [take_rulings(dict(rulings)), rulings.get("by")]}))

    async def pause(self) -> Report:
        """Starts no further call, waits for those in flight, and gives a report with the journal to resume."""
        return Report(await perform(Job(self._native, "pause")))

    def cancel(self) -> None:
        """Ends the run, from any thread. Its report has the code `CANCELLED`."""
        self._native.cancel()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._port.stop(self._job)
