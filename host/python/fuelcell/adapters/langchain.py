"""Code mode for LangChain and LangGraph: `create_agent(model, tools, middleware=[CodeModeMiddleware()])`.

Each step of a script is a LangGraph task, so the checkpointer keeps its journal, and a node that runs
again after an interrupt repeats no call. A call that interrupts leaves its script, is made as a task
of its own, and comes back as a ruling.
"""

from __future__ import annotations

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable, Collection
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    HumanInTheLoopMiddleware,
    ModelRequest,
    ModelResponse,
)
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.func import task
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode
from langgraph.types import Command
from typing_extensions import NotRequired, Unpack

from .. import Agent, Call, Deferred, Definition, Ruling, ToolError
from .._bridge.questions import log_failure
from .._tools.hints import result_schema
from .._values import read, write
from ._middleware import Others, review, with_calls
from ._overlap import Change, add_changes, merge, with_refusals
from ._scripts import (
    RUN_SCRIPT,
    SEARCH_TOOLS,
    Abort,
    CodeModeOptions,
    Outcome,
    Paused,
    Scripts,
    Spec,
    Turn,
    apply_writes,
    finish_now,
    kept_names,
    plain,
)

T = TypeVar("T")
NOTICE = "__notice__"
"""The key of an update that is no change of the state, but a line for the model."""


class _State(AgentState[Any]):
    script_state: NotRequired[Annotated[dict[str, str], PrivateStateAttr, apply_writes]]
    script_changes: NotRequired[Annotated[list[Change], PrivateStateAttr, add_changes]]
    """What scripts have stored since the model's last call, which merges it into `script_state`."""
    script_tools: NotRequired[Annotated[list[str], PrivateStateAttr]]
    """The names that the model was last told of."""


class CodeModeMiddleware(AgentMiddleware[_State, Any, Any]):
    """Puts the agent's tools behind `run_script`. Each call passes the agent's other middleware.

    Args:
        keep: The names of tools that the model still calls directly.
    """

    state_schema = _State

    def __init__(self, *, keep: Collection[str] = (), **options: Unpack[CodeModeOptions]) -> None:
        self._keep = kept_names(keep)
        self._scripts = Scripts(options)
        self._found: Others | None = None

    @property
    def name(self) -> str:
        """`create_agent` reads this, which is the one chance to see its other middleware.

        Approvals are asked for after the model, so the calls of a script would otherwise skip them.
        """
        if others := Others.find(self):
            if self._found not in (None, others):
                raise ValueError("Agents with different middleware each need their own CodeModeMiddleware.")
            self._found = others
        return type(self).__name__

    @property
    def _others(self) -> Others:
        if self._found is None:
            raise ValueError("Give CodeModeMiddleware to create_agent itself, in `middleware`, and keep its `name`.")
        return self._found

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], ModelResponse[Any]]) -> Any:
        inner = self._inner(request)
        definitions = self._agent(inner).definitions_sync()
        request, update = _settle(request)
        return _remember(inner, update, handler(_offer(request, inner, definitions)))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[ModelResponse[Any]]]
    ) -> Any:
        inner = self._inner(request)
        definitions = await (await asyncio.to_thread(self._agent, inner)).definitions()
        request, update = _settle(request)
        return _remember(inner, update, await handler(_offer(request, inner, definitions)))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return finish_now(self._script(request, True).run()) if _is_ours(request) else handler(request)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        if not _is_ours(request):
            return await handler(request)
        return await (await asyncio.to_thread(self._script, request, False)).run()

    def _inner(self, request: ModelRequest[Any]) -> dict[str, BaseTool | None]:
        tools = [it for it in request.tools if isinstance(it, BaseTool)]
        kept = self._keep | self._others.counted
        inner = {it.name: it for it in tools if not (it.name in kept or it.return_direct or _gives_command(it))}
        if taken := {it.name for it in tools if it.name not in inner} & {RUN_SCRIPT, SEARCH_TOOLS}:
            raise ValueError(f"Code mode needs the name {taken.pop()!r}, which another tool has.")
        return dict(inner)

    def _agent(self, tools: dict[str, BaseTool | None]) -> Agent:
        return self._scripts.agent(Spec(name) if tool is None else _spec(tool) for name, tool in tools.items())

    def _script(self, request: ToolCallRequest, is_blocking: bool) -> _Script:
        # A tool that middleware added for the model is unknown here, and that middleware supplies it.
        known = {tool.name: tool for tool in request.runtime.tools}
        tools = {name: known.get(name) for name in request.state.get("script_tools", ())}
        return _Script(request, self._agent(tools), tools, self._others, is_blocking)


def _is_ours(request: ToolCallRequest) -> bool:
    return request.tool_call["name"] in (RUN_SCRIPT, SEARCH_TOOLS)


def _offer(request: ModelRequest[Any], inner: Collection[str], definitions: list[Definition]) -> ModelRequest[Any]:
    direct = [it for it in request.tools if not (isinstance(it, BaseTool) and it.name in inner)]
    ours = [StructuredTool(name=it.name, description=it.description, args_schema=it.input_schema) for it in definitions]
    return request.override(tools=[*ours, *direct])


def _settle(request: ModelRequest[Any]) -> tuple[ModelRequest[Any], dict[str, Any]]:
    """Merges what the last step stored, and corrects its replies both for the model and in the state."""
    writes, refusals = merge(request.state)
    update: dict[str, Any] = {"script_state": writes, "script_changes": None}
    if not refusals:
        return request, update
    messages = request.state["messages"]
    update["messages"] = [
        new for old, new in zip(messages, with_refusals(messages, refusals), strict=True) if new != old
    ]
    return request.override(messages=with_refusals(request.messages, refusals)), update


def _remember(
    inner: Collection[str], update: dict[str, Any], response: ModelResponse[Any]
) -> ExtendedModelResponse[Any]:
    return ExtendedModelResponse(response, Command(update={**update, "script_tools": list(inner)}))


def _result_hint(tool: BaseTool) -> Any:
    function = getattr(tool, "coroutine", None) or getattr(tool, "func", None)
    try:
        return inspect.get_annotations(function, eval_str=True).get("return", Any) if function else Any
    except NameError:
        return Any


def _gives_command(tool: BaseTool) -> bool:
    hint = _result_hint(tool)
    return any((get_origin(it) or it) is Command for it in (hint, *get_args(hint)))


def _spec(tool: BaseTool) -> Spec:
    schema = tool.tool_call_schema
    parameters = schema if isinstance(schema, dict) else convert_to_openai_function(tool)["parameters"]
    result = result_schema(_result_hint(tool)) if tool.response_format == "content" else None
    return Spec(tool.name, tool.description, parameters, result or None)


def _with_json_result(tool: BaseTool, kinds: list[type]) -> BaseTool:
    """LangChain gives a model's or a date's `str`, and the same text for 1 and "1". `kinds` gets the real type."""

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


class _Script:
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
        writes, _ = merge(request.state)  # There are some only if middleware has answered in the model's place.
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
        """The agent's own node would run the tool with its own config, and so with its own interrupts."""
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
        """The notice of a reviewer's edit is for the model, and would spoil the result for the script."""
        notices = tuple(filter(None, (getattr(it, "edit_notice", None) for it in self._others.reviewers)))
        if not (isinstance(message.content, str) and message.content.startswith(notices)):
            return message
        notice, _, content = message.content.partition("\n\nTool response:\n")
        self._fresh_updates.append({NOTICE: notice})
        return message.model_copy(update={"content": content})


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
