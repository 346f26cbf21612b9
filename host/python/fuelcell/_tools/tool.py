"""A tool, and the tools of a sandbox or a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from .._values import finite
from .call import Call

Handler: TypeAlias = Callable[[Call], Any]


class Callback:
    """One of the program's functions, and whether it runs on an event loop or on a thread."""

    __slots__ = ("function", "is_async")

    def __init__(self, function: Callable[..., Any], like: Callable[..., Any] | None = None) -> None:
        from inspect import iscoroutinefunction

        like = like or function
        if not callable(like):
            raise TypeError(f"{like!r} is not a function")
        self.function = function
        self.is_async = iscoroutinefunction(like) or iscoroutinefunction(type(like).__call__)


class Tool:
    """A function as a tool. Its name, docstring and type hints supply whatever is not given here.

    Args:
        function: Sync or async. Without one, each call waits for a ruling to answer it.
        idempotent: A call that is in doubt after a crash is repeated without asking.
        destructive: A call needs an approval, if the sandbox asks for `consent`.
        ask: Each call needs an approval.
        raw: The function takes one `Call`, and nothing is read from its signature.
        validates: The function checks its arguments, so `input_schema` refuses only what is surely wrong.
    """

    def __init__(
        self,
        function: Callable[..., Any] | None = None,
        *,
        name: str | None = None,
        description: str | None = None,
        input_schema: Mapping[str, Any] | None = None,
        output_schema: Mapping[str, Any] | None = None,
        idempotent: bool = False,
        destructive: bool = False,
        ask: bool = False,
        raw: bool = False,
        validates: bool = False,
    ) -> None:
        self.name = name or getattr(function, "__name__", None)
        self._callback = None if function is None else Callback(function)
        self._description: dict[str, object] = {
            "idempotent": idempotent,
            "destructive": destructive,
            "ask": ask,
            "validates": validates,
        }
        if function is not None and not raw:
            from .signature import Signature

            signature = Signature(function)
            self._callback = Callback(signature.invoke, like=function)
            self._description |= signature.describe() | {"validates": validates or input_schema is None}
        given = {"description": description, "inputSchema": input_schema, "outputSchema": output_schema}
        self._description |= {key: value for key, value in given.items() if value is not None}
        self._description = finite(self._description)


Tools: TypeAlias = Mapping[str, Callable[..., Any] | Tool] | Iterable[Callable[..., Any] | Tool]
"""Functions by their names in scripts, or a list of those whose own names serve."""


def describe(tools: Tools | None, fallback: Handler | None, callbacks: list[Callback]) -> dict[str, object]:
    """The tools as the bridge reads them. Their functions join `callbacks`, and go by their places there."""

    def number(callback: Callback | None) -> int | None:
        if callback is None:
            return None
        callbacks.append(callback)
        return len(callbacks) - 1

    named = [
        {**tool._description, "name": name, "handler": number(tool._callback)} for name, tool in by_name(tools).items()
    ]
    return {"named": named, "fallback": None if fallback is None else number(Callback(fallback))}


def by_name(tools: Tools | None) -> dict[str, Tool]:
    def as_tool(tool: Callable[..., Any] | Tool) -> Tool:
        return tool if isinstance(tool, Tool) else Tool(tool)

    if isinstance(tools, Mapping):
        return {name: as_tool(tool) for name, tool in tools.items()}
    if callable(tools):
        raise TypeError("`tools` is a dictionary or a list; one handler for all names is a `fallback`")
    named: dict[str, Tool] = {}
    for tool in map(as_tool, tools or ()):
        if tool.name in (None, "<lambda>"):
            raise ValueError("a tool in a list has no name: give `tools` as a dictionary")
        if named.setdefault(str(tool.name), tool) is not tool:
            raise ValueError(f"two tools are named {tool.name!r}")
    return named
