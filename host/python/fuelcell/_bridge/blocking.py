"""The port of one call that blocks. It needs no event loop, and disturbs none that is running."""

from __future__ import annotations

import time
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from . import threads
from .job import Job
from .port import Port
from .questions import Answer, Ask, Question

if TYPE_CHECKING:
    import asyncio

# Python handles a signal, such as Ctrl-C's, only between two waits.
WAIT_MS = 50


class BlockingPort(Port):
    def perform(self, job: Job) -> Any:
        try:
            self.begin(job)
            while not job.is_done:
                self._turn()
        finally:
            if job.number and not job.is_quiet():
                self._stop(job)
        return job.outcome()

    def _turn(self) -> None:
        if self.bridge.wait(WAIT_MS):
            self.take()

    def _stop(self, job: Job) -> None:
        """Cancels the job, and gives its tasks a moment to clean up."""
        try:
            self.cancel(job)
            deadline = time.monotonic() + threads.GRACE_SECONDS
            while not job.is_quiet() and time.monotonic() < deadline:
                self._turn()
        finally:
            self.discard(job)

    def _call_sync(self, question: Question) -> None:
        if isinstance(question, Ask):
            # `on_pending` runs on this thread: nothing else can move, and a prompt belongs where Ctrl-C arrives.
            self._attempt_sync(question, fatal=(KeyboardInterrupt, SystemExit))
        else:
            super()._call_sync(question)

    def _start_task(self, job: Job, coroutine: Coroutine[Any, Any, None]) -> None:
        loop = threads.background_loop()
        loop.call_soon_threadsafe(loop.create_task, coroutine, context=job.variables.copy())

    def _cancel_task(self, task: asyncio.Task[Any]) -> None:
        task.get_loop().call_soon_threadsafe(task.cancel)

    def _settle_from_task(self, question: Question, answer: Answer | None) -> None:
        self.post(self._settle, question, answer)
