"""What the adapters share: a framework's tools behind `run_script`, one step at a time.

A step goes from a model's call, or from rulings, to a reply or a pause. Its outcome is plain JSON,
which an adapter keeps wherever its framework keeps a conversation, out of the model's sight.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypedDict

from pydantic_core import to_jsonable_python

from .. import Agent, Call, Reply, Ruling, Sandbox, SandboxOptions, Tool, ToolError
from .._options import check_kind, check_names
from .._values import finite, read, write

RUN_SCRIPT = "run_script"
SEARCH_TOOLS = "search_tools"
MAX_TOOL_SETS = 32


class CodeModeOptions(SandboxOptions, total=False):
    """The options of the `Sandbox`, and two of the `Agent`."""

    budget: int
    max_description: int


@dataclass
class Spec:
    """One of the framework's tools, as scripts know it."""

    name: str
    description: str | None = None
    input_schema: Mapping[str, Any] | None = None
    output_schema: Mapping[str, Any] | None = None


class Paused(TypedDict):
    journal: str
    calls: list[dict[str, Any]]
    """The JSON of the pending calls, each with its `key`. Each needs a ruling."""


class Outcome(TypedDict):
    text: str
    images: list[dict[str, str]]
    is_error: bool
    writes: dict[str, str | None]
    """The keys of the state that changed, each with its JSON text, or `None` if it was deleted."""
    paused: Paused | None


class Abort(Exception):
    """A dispatcher raises this from an exception that must end the agent's run, and not only the call."""


Dispatch = Callable[[Call, bool], Awaitable[Any]]
"""Makes a call through the framework, given whether it is approved. It raises `Deferred` if it must be."""


@dataclass
class Turn:
    """One call of a model to `run_script` or `search_tools`."""

    agent: Agent
    dispatch: Dispatch
    state: Mapping[str, str]
    """The conversation's state, with each value as JSON text."""
    context: Any
    is_blocking: bool = False
    """Whether its steps block, and so never suspend."""
    may_rebase: bool = False
    """Whether its journal is kept for `rebase`."""
    _journal: str = ""
    _approved: set[int] = field(default_factory=set)
    _fatal: BaseException | None = None

    async def begin(self, name: str, arguments: str | Mapping[str, Any]) -> Outcome:
        reply = await self._step(self.agent.call, self.agent.call_sync, name, arguments, record=self.may_rebase)
        return await self._finish(reply)

    async def rebase(self, state: Mapping[str, str]) -> Outcome:
        """Has the agent take the ended script into a newer state, or refuse to. No call is made again."""
        self.state = state
        return await self._finish(await self._resume(self._journal, []))

    async def resume(self, paused: Paused, rulings: Sequence[Ruling]) -> Outcome:
        self._approved = {ruling["id"] for ruling in rulings if ruling["action"] == "approve"}
        return await self._finish(await self._resume(paused["journal"], rulings))

    async def _resume(self, journal: str, rulings: Sequence[Ruling]) -> Reply:
        return await self._step(self.agent.resume, self.agent.resume_sync, journal, rulings=rulings)

    async def _step(
        self, method: Callable[..., Awaitable[Reply]], blocking: Callable[..., Reply], *args: Any, **options: Any
    ) -> Reply:
        options |= {"context": self.context, "state": {key: read(text) for key, text in self.state.items()}}
        token = _turn.set(self)
        try:
            reply = blocking(*args, **options) if self.is_blocking else await method(*args, **options)
        finally:
            _turn.reset(token)
        if self._fatal is not None:
            raise self._fatal
        return reply

    async def _finish(self, reply: Reply) -> Outcome:
        report, paused = reply.report, None
        self._journal = (report and report.journal) or ""
        if report is not None and report.journal is not None and report.pending:
            # A call that is in doubt may have taken effect, so no approval of its neighbours may repeat it.
            if doubtful := [Ruling(id=it.id, action="deny") for it in report.pending if it.reason == "in_doubt"]:
                return await self._finish(await self._resume(report.journal, doubtful))
            paused = Paused(
                journal=report.journal,
                calls=[{**it.to_dict(), "key": f"{report.run_id}-{it.id}"} for it in report.pending],
            )
        state = {key: write(value, key) for key, value in (reply.state or {}).items()}
        return Outcome(
            text=reply.text,
            images=[image.to_dict() for image in reply.images],
            is_error=reply.is_error,
            writes={key: state.get(key) for key in {*self.state, *state} if self.state.get(key) != state.get(key)},
            paused=paused,
        )

    def _call(self, call: Call) -> Any:
        if self._fatal is not None:
            raise ToolError("the agent's run has ended")
        if not call.args_json.startswith("{"):
            raise ToolError("invalid arguments: this tool takes one object")
        work = self._attempt(call)
        return finish_now(work) if self.is_blocking else work

    async def _attempt(self, call: Call) -> Any:
        try:
            return await self.dispatch(call, call.id in self._approved)
        except Abort as abort:
            self._fatal = abort.__cause__
            raise ToolError("the agent's run has ended") from None


_turn: ContextVar[Turn] = ContextVar("turn")


class Scripts:
    """Gives the agent for a set of tools, which may differ from one step of a conversation to the next."""

    def __init__(self, options: CodeModeOptions) -> None:
        check_names(options, CodeModeOptions.__annotations__)
        self._options: dict[str, Any] = dict(options)
        self._agents = lru_cache(MAX_TOOL_SETS)(self._build)

    def agent(self, specs: Iterable[Spec], max_description: int | None = None) -> Agent:
        return self._agents(write([finite(vars(spec)) for spec in specs], "tools"), max_description)

    def _build(self, specs: str, max_description: int | None) -> Agent:
        options = dict(self._options)
        budget, usual = options.pop("budget", None), options.pop("max_description", None)
        tools = [Tool(lambda call: _turn.get()._call(call), raw=True, validates=True, **spec) for spec in read(specs)]
        max_description = usual if max_description is None else max_description
        return Agent(Sandbox(tools, **options), budget=budget, max_description=max_description)


def kept_names(keep: Collection[str]) -> frozenset[str]:
    check_kind("keep", keep, Collection, "a list of names")
    names = frozenset(keep)
    if not all(isinstance(name, str) for name in names):
        raise TypeError("keep takes the names of tools, and not the tools")
    return names


def apply_writes(state: Mapping[str, str] | None, writes: Mapping[str, str | None]) -> dict[str, str]:
    return {key: text for key, text in {**(state or {}), **writes}.items() if text is not None}


def plain(result: Any) -> Any:
    """A tool's result as plain data. Frameworks let through more than JSON has: a set, or any object as its text."""
    try:
        return read(write(result, "result"))
    except ValueError:
        return to_jsonable_python(result, bytes_mode="base64", fallback=str)


def finish_now(work: Awaitable[Any]) -> Any:
    """The result of a coroutine that never suspends, so that one piece of code serves sync and async callers."""
    try:
        next(work.__await__())
    except StopIteration as stop:
        return stop.value
    raise RuntimeError("a sync agent awaited something")
