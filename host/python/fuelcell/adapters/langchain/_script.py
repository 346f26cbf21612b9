"""One call of the model to `run_script`, inside a LangGraph node.

Each step of a script is a LangGraph task, so the checkpointer keeps its journal, and a node that runs
again after an interrupt repeats no call. A call that interrupts leaves its script, is made as a task
of its own, and comes back as a ruling.
"""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.func import task
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode
from langgraph.types import Command

from ... import Agent, Call, Deferred, Ruling, ToolError
from ..._bridge.questions import log_failure
from ..._values import read, write
from .._scripts import Abort, Outcome, Paused, Turn, apply_writes, finish_now, plain
from ._others import Others, review, with_calls
from ._overlap import Change, merge

T = TypeVar("T")
NOTICE = "__notice__"
"""The key of an update that is no change of the state, but a line for the model."""


class Script:
    """One call of the model, from the start of its node. It awaits nothing real if it `is_blocking`."""

    def __init__(
        self,
        request: ToolCallRequest,
        agent: Agent,
        tools: dict[str, BaseTool | None],
        others: Others,
        is_blocking: bool,
    ) -> None:
        self._request = request
        self._tools = tools
        self._others = others
        self._is_blocking = is_blocking
        # Changes are still unmerged only if middleware has answered in the model's place.
        writes, _ = merge(agent, request.state)
        state = apply_writes(request.state.get("script_state"), writes)
        self._turn = Turn(agent, self._dispatch, state, request.runtime, is_blocking)
        self._updates: list[dict[str, Any]] = []
        self._fresh_updates: list[dict[str, Any]] = []

    async def run(self) -> list[Command[Any]]:
        call = self._request.tool_call
        outcome = await self._task(self._turn.begin, call["name"], call["args"])
        while paused := outcome["paused"]:
            outcome = await self._task(self._turn.resume, paused, await self._rulings(paused))
        outcome["text"] = "\n".join([outcome["text"], *(it[NOTICE] for it in self._updates if NOTICE in it)])
        found = {key: self._turn.state.get(key) for key in outcome["writes"]}
        change = Change(call_id=call["id"], found=found, writes=outcome["writes"])
        update = {"messages": [_message(call, outcome)], "script_changes": [change] if found else []}
        return [Command(update=it) for it in (*self._updates, update) if NOTICE not in it]

    async def _task(self, work: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """Does `work` once, however often the node runs, and keeps the updates of the state that its tools gave."""

        async def later() -> list[Any]:
            self._fresh_updates = []
            return [await work(*arguments), self._fresh_updates]

        def now() -> Any:
            return finish_now(later())

        start: Any = task(name="script_step")
        result, updates = start(now)().result() if self._is_blocking else await start(later)()
        self._updates += updates
        return cast(T, result)

    async def _dispatch(self, call: Call, is_approved: bool) -> Any:
        try:
            tool_call = ToolCall(name=call.tool, args=call.args, id=call.key, type="tool_call")
            [verdict], update = await review(
                self._request.state, [tool_call], self._others.reviewers, self._is_blocking
            )
            return _value(verdict, []) if isinstance(verdict, ToolMessage) else await self._execute(verdict, update)
        except GraphInterrupt:
            raise Deferred from None
        except GraphBubbleUp as signal:
            raise Abort from signal

    async def _rulings(self, paused: Paused) -> list[Ruling]:
        calls = {
            it["id"]: ToolCall(name=it["tool"], args=it["args"], id=it["key"], type="tool_call")
            for it in paused["calls"]
        }
        asked = {it["id"] for it in paused["calls"] if it["reason"] == "ask"}
        # The sandbox's own `ask` comes first. Its calls have not been through the middleware yet.
        ids = sorted(asked or calls)
        own = HumanInTheLoopMiddleware[Any, Any, Any](
            {calls[id]["name"]: {"allowed_decisions": ["approve", "reject"]} for id in ids}
        )
        reviewers = [own] if asked else self._others.reviewers
        verdicts, update = await self._task(
            review, self._request.state, [calls[id] for id in ids], reviewers, self._is_blocking
        )
        rulings = []
        for id, verdict in zip(ids, verdicts, strict=True):
            if not isinstance(verdict, ToolMessage):
                ruling = (
                    Ruling(id=id, action="approve") if asked else await self._task(self._answer, id, verdict, update)
                )
            elif verdict.status == "error":
                ruling = Ruling(id=id, action="deny", message=verdict.text)
            else:
                ruling = Ruling(id=id, action="answer", value=verdict.content)
            rulings.append(ruling)
        return rulings

    async def _answer(self, id: int, call: ToolCall, update: dict[str, Any]) -> Ruling:
        try:
            return Ruling(id=id, action="answer", value=await self._execute(call, update))
        except ToolError as error:
            return Ruling(id=id, action="fail", message=str(error))
        except GraphBubbleUp:
            raise
        except Exception as error:  # noqa: BLE001
            log_failure(f"the tool {call['name']!r}", error)
            return Ruling(id=id, action="fail", message="tool failed")

    async def _execute(self, call: ToolCall, update: dict[str, Any]) -> Any:
        """Makes one call in a new `ToolNode`. The agent's own would use its own config, and so its own interrupts."""
        kinds: list[type] = []
        tool = self._tools.get(call["name"])
        tools = [it for it in self._request.runtime.tools if it is not tool]

        def through(request: ToolCallRequest, execute: Callable[[ToolCallRequest], Any]) -> Any:
            def innermost(request: ToolCallRequest) -> Any:
                return execute(
                    request.override(tool=_with_json_result(request.tool, kinds)) if request.tool else request
                )

            handler: Callable[[ToolCallRequest], Any] = innermost
            for other in reversed(self._others.wrappers):
                handler = _bind(other.wrap_tool_call if self._is_blocking else other.awrap_tool_call, handler)
            return handler(request)

        node = ToolNode([*tools, *filter(None, [tool])], wrap_tool_call=through, awrap_tool_call=through)
        state = with_calls({**self._request.state, **update}, [call])
        output = node.invoke(state) if self._is_blocking else await node.ainvoke(state)
        messages = []
        for part in output if isinstance(output, list) else [output]:
            if isinstance(part, Command) and (part.goto or part.graph):
                raise ToolError("this tool hands the conversation on, which it cannot do from a script")
            changes = dict(part.update or {}) if isinstance(part, Command) else part
            messages += [it for it in changes.pop("messages", ()) if isinstance(it, ToolMessage)]
            self._fresh_updates += [changes] if changes else []
        return _value(self._without_notice(messages[-1]), kinds)

    def _without_notice(self, message: ToolMessage) -> ToolMessage:
        """Moves the notice of a reviewer's edit to the model's reply, since it would spoil the script's result."""
        notices = tuple(filter(None, (getattr(it, "edit_notice", None) for it in self._others.reviewers)))
        if not (isinstance(message.content, str) and message.content.startswith(notices)):
            return message
        notice, _, content = message.content.partition("\n\nTool response:\n")
        self._fresh_updates.append({NOTICE: notice})
        return message.model_copy(update={"content": content})


def _with_json_result(tool: BaseTool, kinds: list[type]) -> BaseTool:
    """Has a tool give JSON, where LangChain gives `str(result)`, alike for 1 and "1". `kinds` gets the real type."""

    def convert(result: Any) -> Any:
        kinds.append(type(result))
        return result if isinstance(result, str | ToolOutputMixin) else write(plain(result), "result")

    def wrap(function: Any) -> Any:
        async def later(*args: Any, **kwargs: Any) -> Any:
            return convert(await function(*args, **kwargs))

        def now(*args: Any, **kwargs: Any) -> Any:
            return convert(function(*args, **kwargs))

        return function and functools.wraps(function)(later if function is coroutine else now)

    if not isinstance(tool, StructuredTool) or tool.response_format != "content":
        return tool
    coroutine = tool.coroutine
    return tool.model_copy(update={"func": wrap(tool.func), "coroutine": wrap(coroutine)})


def _value(message: ToolMessage, kinds: list[type]) -> Any:
    if message.status == "error":
        raise ToolError(message.text)
    content = message.content
    if isinstance(content, str) and (not issubclass(kinds[-1], str) if kinds else content.startswith(("{", "["))):
        try:
            return read(content)
        except ValueError:
            pass  # Middleware has rewritten it.
    return content


def _bind(wrap: Callable[[Any, Any], Any], handler: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda request: wrap(request, handler)


def _message(call: ToolCall, outcome: Outcome) -> ToolMessage:
    images = [{"type": "image", "base64": it["data"], "mime_type": it["mimeType"]} for it in outcome["images"]]
    return ToolMessage(
        [{"type": "text", "text": outcome["text"]}, *images] if images else outcome["text"],
        name=call["name"],
        tool_call_id=call["id"],
        status="error" if outcome["is_error"] else "success",
    )
