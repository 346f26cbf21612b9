"""The half that is written in Rust. All text is JSON, and a faulty option is a `ValueError`."""

from collections.abc import Callable
from typing import Any, TypeAlias, final

__all__ = [
    "VERSION",
    "Agent",
    "Bridge",
    "Encoded",
    "LiveRun",
    "Sandbox",
    "after_fork_in_child",
    "after_fork_in_parent",
    "before_fork",
    "check",
    "command",
    "encode",
    "transform",
]

VERSION: str

_Letters: TypeAlias = list[tuple[int, str, int, Any]]

@final
class Sandbox:
    def __new__(cls, options: str) -> Sandbox: ...

@final
class Agent:
    def __new__(cls, sandbox: Sandbox, options: str) -> Agent: ...
    def state(self) -> str: ...
    def merge(self, state: str, changes: str) -> str: ...

@final
class LiveRun:
    def id(self) -> str: ...
    def cancel(self) -> None: ...

@final
class Encoded:
    """JSON text that stays in Rust. `str` gives it."""

@final
class Bridge:
    """Each letter is a job's number, the kind of message, its ticket, and the rest of it."""

    def begin(self, job: int, source: Sandbox | Agent | LiveRun, operation: str) -> _Letters: ...
    def answer(self, ticket: int, answer: Encoded | tuple[str, str]) -> _Letters: ...
    def cancel(self, job: int) -> _Letters: ...
    def discard(self, job: int) -> _Letters: ...
    def take(self) -> _Letters: ...
    def notify(self) -> None:
        """Asks the bridge's owner for a `take`, from any thread."""

    def wait(self, milliseconds: int) -> bool:
        """Whether a notification came in that time."""

    def fileno(self) -> int:
        """On Unix, a descriptor that each `notify` makes readable from now on, in place of ending a `wait`."""

def check(options: str, script: str) -> str: ...
def transform(options: str, script: str) -> str: ...
def command(arguments: list[str]) -> int: ...
def before_fork() -> None: ...
def after_fork_in_parent() -> None: ...
def after_fork_in_child() -> None: ...
def encode(value: object, name: str, max_depth: int, plain: Callable[[Any], object]) -> Encoded: ...
