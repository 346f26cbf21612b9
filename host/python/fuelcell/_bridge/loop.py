"""The port of an event loop."""

from __future__ import annotations

import asyncio
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import Context
from typing import Any

from .job import Job
from .port import Port
from .threads import GRACE_SECONDS

RENEW_SECONDS = 0.001
"""Half of the time that a bridge works on the loop's thread between two calls of `take`."""

# A loop keeps its port alive, by watching its bridge, until it is closed.
_ports: weakref.WeakValueDictionary[int, LoopPort] = weakref.WeakValueDictionary()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_ports.clear)


class LoopPort(Port):
    @staticmethod
    def current() -> LoopPort:
        loop = asyncio.get_running_loop()
        return _ports.get(id(loop)) or _ports.setdefault(id(loop), LoopPort(loop))

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__()
        self._loop = loop
        self._renew_at = time.monotonic() + RENEW_SECONDS
        self._is_renewing = False
        # The port outlives its first caller, and so takes none of that one's context variables.
        Context().run(self._relay_bridge if sys.platform == "win32" else self._watch_bridge)

    def _watch_bridge(self) -> None:
        self._loop.add_reader(self.bridge.fileno(), self.take)

    def _relay_bridge(self) -> None:
        """Relays notifications from a thread, since Windows's proactor loop watches no descriptors."""

        def relay() -> None:
            with suppress(RuntimeError):  # The loop may close at any moment.
                while not self._loop.is_closed():
                    if self.bridge.wait(1000):
                        self._loop.call_soon_threadsafe(self.take)

        threading.Thread(target=relay, name="fuelcell-relay", daemon=True).start()

    async def perform(self, job: Job) -> Any:
        if time.monotonic() > self._renew_at:
            await self._renew()
        try:
            self.begin(job)
            while not job.is_done:
                await self.next_wake(job)
        except (asyncio.CancelledError, KeyboardInterrupt):
            await self.stop(job)
            raise
        if job.tasks:
            await self.stop(job)
        return job.outcome()

    async def _renew(self) -> None:
        """Lets the loop turn, which costs less than the hop to another thread that a bridge out of time makes.

        All who wait share one `take`, so that together they hold the loop no longer than one would.
        """
        if not self._is_renewing:
            self._is_renewing = True
            self._loop.call_soon(self.take, context=Context())
        await asyncio.sleep(0)

    def take(self) -> None:
        self._renew_at, self._is_renewing = time.monotonic() + RENEW_SECONDS, False
        super().take()

    def next_wake(self, job: Job) -> asyncio.Future[None]:
        job.waiter = self._loop.create_future()
        return job.waiter

    async def until(self, job: Job, condition: Callable[[], object]) -> None:
        while not (condition() or job.is_done):
            await self.next_wake(job)

    async def stop(self, job: Job) -> None:
        """Cancels the job, and gives its tasks a moment to clean up."""
        self.cancel(job)
        deadline = self._loop.time() + GRACE_SECONDS
        while not job.is_quiet() and (left := deadline - self._loop.time()) > 0:
            await asyncio.wait([self.next_wake(job)], timeout=left)

    def _start_task(self, job: Job, coroutine: Coroutine[Any, Any, None]) -> None:
        if sys.version_info >= (3, 12) and self._loop.get_task_factory() is None:
            # A function that never waits then costs no turn of the loop.
            asyncio.Task(coroutine, loop=self._loop, context=job.variables.copy(), eager_start=True)
        else:
            job.variables.run(self._loop.create_task, coroutine)

    def _cancel_task(self, task: asyncio.Task[Any]) -> None:
        task.cancel()

    _settle_from_task = Port._settle
