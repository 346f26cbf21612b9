"""Hands a bridge's messages to their jobs, and answers to the bridge."""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from .._native import Bridge
from .._types import EVENTS
from .._values import read
from . import threads
from .job import Job
from .questions import QUESTIONS, Answer, Question, log_failure

if TYPE_CHECKING:
    import asyncio


class Port:
    """One thread's end of a bridge. Other threads may only `post` to it."""

    def __init__(self) -> None:
        self.bridge = Bridge()
        self._jobs: dict[int, Job] = {}
        self._last_number = 0
        self._messages: deque[tuple[int, str, int, Any]] = deque()
        self._is_reading = False
        self._posted: deque[Callable[[], object]] = deque()

    def begin(self, job: Job) -> None:
        job.number = self._last_number = (self._last_number + 1) % 2**32
        messages = self.bridge.begin(job.number, job.source, job.operation)
        self._jobs[job.number] = job
        self._read(messages)

    def cancel(self, job: Job) -> None:
        if not job.is_run:
            self.discard(job)
        elif not job.is_done:
            self._read(self.bridge.cancel(job.number))

    def discard(self, job: Job) -> None:
        if not job.is_done:
            self._end(job)
            self._read(self.bridge.discard(job.number))

    def post(self, action: Callable[..., object], *arguments: object) -> None:
        self._posted.append(partial(action, *arguments))
        self.bridge.notify()

    def take(self) -> None:
        """Does what the bridge has notified of. What is posted meanwhile waits its turn, behind the loop's other work."""
        self._read(self.bridge.take())
        for _ in range(len(self._posted)):
            self._posted.popleft()()

    def _read(self, messages: list[tuple[int, str, int, Any]]) -> None:
        """Handles messages in order. A function that answers at once brings more, which queue behind these."""
        self._messages.extend(messages)
        if self._is_reading:
            return
        try:
            self._is_reading = True
            while self._messages:
                number, kind, ticket, message = self._messages.popleft()
                if job := self._jobs.get(number):
                    self._handle(job, kind, ticket, message)
        finally:
            self._is_reading = False

    def _handle(self, job: Job, kind: str, ticket: int, message: Any) -> None:
        if kind == "done":
            job.result = message
            self._end(job)
        elif kind in QUESTIONS:
            question = job.questions[ticket] = QUESTIONS[kind](job, ticket, message)
            if question.callback.is_async:
                self._spawn(question, None)
            else:
                self._call_sync(question)
        elif kind == "event":
            event = read(message)
            try:
                job.variables.copy().run(job.on_event, EVENTS[event["type"]](event))
            except Exception as error:
                log_failure("on_event", error)
        elif kind == "abandon":
            self._abandon(job, ticket)
        elif kind == "started":
            job.started = message
            job.wake()
        else:
            job.failure = message
            self._end(job)

    def _end(self, job: Job) -> None:
        self._jobs.pop(job.number, None)
        job.is_done = True
        for ticket in list(job.questions):
            self._abandon(job, ticket)
        job.wake()

    def _abandon(self, job: Job, ticket: int) -> None:
        if question := job.questions.pop(ticket, None):
            question.abandon()
            if question.task is not None:
                self._cancel_task(question.task)

    def _settle(self, question: Question, answer: Answer | None) -> None:
        job = question.job
        job.tasks.discard(question)
        if answer is not None and job.questions.pop(question.ticket, None) is not None:
            self._read(self.bridge.answer(question.ticket, answer))
        elif job.is_quiet():
            job.wake()

    def _call_sync(self, question: Question) -> None:
        threads.submit(question, partial(question.job.variables.copy().run, self._attempt_sync, question))

    def _attempt_sync(self, question: Question, fatal: tuple[type[BaseException], ...] = ()) -> None:
        if not question.is_open:
            return
        try:
            result = question.callback.function(*question.arguments)
            if isinstance(result, Awaitable):
                return self.post(self._spawn, question, result)
            answer = question.answer(result)
        except fatal:
            raise
        except BaseException as error:
            answer = question.failure(error)
        self.post(self._settle, question, answer)

    def _spawn(self, question: Question, awaitable: Awaitable[Any] | None) -> None:
        question.job.tasks.add(question)
        self._start_task(question.job, self._attempt(question, awaitable))

    async def _attempt(self, question: Question, awaitable: Awaitable[Any] | None) -> None:
        import asyncio

        # The task is cancelled only once it has begun, so that it always gets to say that it has ended.
        question.task = asyncio.current_task()
        answer = None
        try:
            if question.is_open:
                if awaitable is None:
                    awaitable = question.callback.function(*question.arguments)
                answer = question.answer(await awaitable)
            elif isinstance(awaitable, Coroutine):
                awaitable.close()
        except asyncio.CancelledError:
            # If the loop is shutting down, the run is cancelled in this turn too, and must hear of that first.
            return self.post(self._settle, question, ("unknown", "the tool was cancelled"))
        except (KeyboardInterrupt, GeneratorExit):
            self.post(self._settle, question, ("unknown", "the tool was interrupted"))
            raise
        except BaseException as error:
            answer = question.failure(error)
        finally:
            question.task = None
        self._settle_from_task(question, answer)

    def _start_task(self, job: Job, coroutine: Coroutine[Any, Any, None]) -> None:
        """Starts a task, which gets its own copy of the job's context variables."""
        raise NotImplementedError

    def _cancel_task(self, task: asyncio.Task[Any]) -> None:
        raise NotImplementedError

    def _settle_from_task(self, question: Question, answer: Answer | None) -> None:
        raise NotImplementedError
