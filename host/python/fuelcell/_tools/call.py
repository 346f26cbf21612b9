"""What a tool or the policy is given, and what it may say."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

from .._values import read


class Call:
    """A script's call. A tool gets it through any parameter that is annotated `Call`."""

    __slots__ = ("args_json", "context", "id", "is_cancelled", "key", "tool")

    def __init__(self, id: int, tool: str, args_json: str, key: str, context: Any = None) -> None:
        self.id = id
        """Counts from 0 in each run."""
        self.tool = tool
        """The name that the script called."""
        self.args_json = args_json
        """The arguments, as JSON text."""
        self.key = key
        """The same on every try of this call, in any process, so that a tool can deduplicate by it."""
        self.context = context
        """What the run was given as its `context`."""
        self.is_cancelled = False
        """Whether nobody waits for the result any more. A sync tool that takes long should look at it."""

    @property
    def args(self) -> Any:
        """The arguments: `{}` if there are none, and a list if there are several."""
        return read(self.args_json)

    def __repr__(self) -> str:
        return f"Call(id={self.id}, tool={self.tool!r}, args={self.args_json})"


class ToolError(Exception):
    """A tool's failure whose message the script may read.

    The script reads `data` as `error.data`. With `unknown`, the call may have taken effect all the same,
    as when a connection breaks.
    """

    # A subclass need not call `__init__`.
    data: Any = None
    unknown = False

    def __init__(self, message: str, data: Any = None, *, unknown: bool = False) -> None:
        super().__init__(message)
        self.data = data
        self.unknown = unknown


class Deferred(Exception):
    """A tool raises this to leave its answer to a ruling."""


class Deny:
    """The policy's refusal of a call, with a reason that the script may read."""

    def __init__(self, message: str) -> None:
        self.message = message


Decision: TypeAlias = Literal["allow", "ask", "deny"] | Deny
"""What the policy says of a call."""
