"""One piece of work for a bridge."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

from .._values import read, write_settings

if TYPE_CHECKING:
    import asyncio

    from .. import _native
    from .._tools.tool import Callback
    from .._types import CallRecord, Event
    from .questions import Question


class Job:
    """One operation, such as a run. Its defaults are on the class, so that a run pays only for what it uses."""

    # What the job is given.
    is_run = False
    """Whether stopping it is a cancel, which gives a run's journal an ending. Other work is only dropped."""
    tools: Sequence[Callback] = ()
    context: Any = None
    policy: Callback
    store: Callback
    on_pending: Callback
    on_event: Callable[[Event], object]

    # What has become of it.
    number = 0
    is_done = False
    failure: str | None = None
    result: str
    started: _native.LiveRun | None = None
    waiter: asyncio.Future[None] | None = None

    def __init__(self, source: _native.Sandbox | _native.Agent | _native.LiveRun, operation: object) -> None:
        self.source = source
        self.operation = write_settings(operation)
        self.variables = copy_context()
        self.questions: dict[int, Question] = {}
        """The questions that wait for an answer, by their tickets."""
        self.tasks: set[Question] = set()
        """The questions whose task has not ended, though it may have been cancelled."""
        self.history: list[CallRecord] = []

    def is_quiet(self) -> bool:
        return self.is_done and not self.tasks

    def wake(self) -> None:
        if self.waiter is not None and not self.waiter.done():
            self.waiter.set_result(None)

    def outcome(self) -> Any:
        if self.failure is not None:
            raise ValueError(self.failure)
        return read(self.result)
