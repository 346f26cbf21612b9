"""Runs the library's jobs, and the program's functions that they ask for.

A `Job` is one piece of work, such as a run. A `Port` carries its messages: a `LoopPort` for each
event loop, and a `BlockingPort` for each call that blocks. Each message that needs an answer is a
`Question`, whose function runs as a task or on one of `threads`.
"""

from __future__ import annotations

from collections.abc import Awaitable
from functools import cache
from typing import TYPE_CHECKING, Any

from .blocking import BlockingPort
from .job import Job

if TYPE_CHECKING:
    from .loop import LoopPort

__all__ = ["Job", "loop_port", "perform", "perform_sync"]


def perform(job: Job) -> Awaitable[Any]:
    return loop_port().perform(job)


def perform_sync(job: Job) -> Any:
    return BlockingPort().perform(job)


def loop_port() -> LoopPort:
    return _loop_port_class().current()


@cache
def _loop_port_class() -> type[LoopPort]:
    """Imports `LoopPort` late, since asyncio takes longer to import than all the rest of a first `run_sync`."""
    from .loop import LoopPort

    return LoopPort
