"""The threads that run sync functions, and the loop that runs async ones for callers that block.

They are daemons. The standard library's pool would hold up the interpreter's exit for as long as a
tool hangs.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextvars import Context
from typing import TYPE_CHECKING

from .._native import after_fork_in_child, after_fork_in_parent, before_fork

if TYPE_CHECKING:
    import asyncio

    from .questions import Question

GRACE_SECONDS = 1.0
"""How long functions get to end, once they have been told to."""
MAX_THREADS = 512
IDLE_SECONDS = 10


class _Threads:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._has_work = threading.Condition(self._lock)
        self._has_finished = threading.Condition(self._lock)
        self._queue: deque[tuple[Question, Callable[[], object]]] = deque()
        self._unfinished: set[Question] = set()
        self._count = 0
        self._loops: list[asyncio.AbstractEventLoop] = []

    def submit(self, question: Question, work: Callable[[], object]) -> None:
        with self._lock:
            self._queue.append((question, work))
            self._unfinished.add(question)
            self._has_work.notify()
            if self._count < min(len(self._unfinished), MAX_THREADS):
                _start(self._serve, "fuelcell-tool")
                self._count += 1

    def _serve(self) -> None:
        while self._serve_one():
            pass

    def _serve_one(self) -> bool:
        with self._lock:
            if not self._has_work.wait_for(lambda: self._queue, IDLE_SECONDS):
                self._count -= 1
                return False
            question, work = self._queue.popleft()
        work()
        with self._lock:
            self._unfinished.remove(question)
            self._has_finished.notify()
        return True

    def background_loop(self) -> asyncio.AbstractEventLoop:
        """The loop for async tools. It lasts, so that a client which a tool opens in one run works in the next."""
        import asyncio

        # A task that blocks on a run of its own holds up its loop, so that run's tasks need the next one.
        depth = getattr(threading.current_thread(), "fuelcell_depth", 0)
        with self._lock:
            if depth == len(self._loops):
                self._loops.append(asyncio.new_event_loop())
                _start(self._loops[depth].run_forever, "fuelcell-loop", depth + 1)
            return self._loops[depth]

    def finish(self) -> None:
        """Gives the sync functions that are running a moment, so that exit cuts no short one in two."""
        with self._lock:
            for question in self._unfinished:
                question.abandon()
            self._has_finished.wait_for(lambda: not self._unfinished, GRACE_SECONDS)


def _start(target: Callable[[], object], name: str, depth: int = 0) -> None:
    thread = threading.Thread(target=Context().run, args=(target,), name=name, daemon=True)
    vars(thread)["fuelcell_depth"] = depth
    thread.start()


def _forget_parent() -> None:
    global _threads
    _threads = _Threads()
    after_fork_in_child()


def submit(question: Question, work: Callable[[], object]) -> None:
    _threads.submit(question, work)


def background_loop() -> asyncio.AbstractEventLoop:
    return _threads.background_loop()


_threads = _Threads()
atexit.register(lambda: _threads.finish())
if sys.platform != "win32":
    os.register_at_fork(before=before_fork, after_in_parent=after_fork_in_parent, after_in_child=_forget_parent)
