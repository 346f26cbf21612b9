"""Code mode for LangChain and LangGraph: `create_agent(model, tools, middleware=[CodeModeMiddleware()])`."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Collection
from typing import Annotated, Any, get_args, get_origin

from langchain.agents.middleware import AgentMiddleware, AgentState, ExtendedModelResponse, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command
from typing_extensions import NotRequired, Unpack

from ... import Agent, Definition
from ..._tools.hints import result_schema
from .._scripts import RUN_SCRIPT, SEARCH_TOOLS, CodeModeOptions, Scripts, Spec, apply_writes, finish_now, kept_names
from ._others import Others
from ._overlap import Change, add_changes, merge, with_notices
from ._script import Script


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
        agent = self._agent(inner)
        definitions = agent.definitions_sync()
        request, update = _merge_last_step(agent, request)
        return _remember(inner, update, handler(_offer(request, inner, definitions)))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[ModelResponse[Any]]]
    ) -> Any:
        inner = self._inner(request)
        agent = await asyncio.to_thread(self._agent, inner)
        definitions = await agent.definitions()
        request, update = _merge_last_step(agent, request)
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

    def _script(self, request: ToolCallRequest, is_blocking: bool) -> Script:
        # A tool that middleware added for the model is unknown here, and that middleware supplies it.
        known = {tool.name: tool for tool in request.runtime.tools}
        tools = {name: known.get(name) for name in request.state.get("script_tools", ())}
        return Script(request, self._agent(tools), tools, self._others, is_blocking)


def _is_ours(request: ToolCallRequest) -> bool:
    return request.tool_call["name"] in (RUN_SCRIPT, SEARCH_TOOLS)


def _offer(request: ModelRequest[Any], inner: Collection[str], definitions: list[Definition]) -> ModelRequest[Any]:
    direct = [it for it in request.tools if not (isinstance(it, BaseTool) and it.name in inner)]
    ours = [StructuredTool(name=it.name, description=it.description, args_schema=it.input_schema) for it in definitions]
    return request.override(tools=[*ours, *direct])


def _merge_last_step(agent: Agent, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], dict[str, Any]]:
    """Merges what the last step stored, and corrects its replies both for the model and in the state."""
    writes, losses = merge(agent, request.state)
    update: dict[str, Any] = {"script_state": writes, "script_changes": None}
    if not losses:
        return request, update
    messages = request.state["messages"]
    update["messages"] = [new for old, new in zip(messages, with_notices(messages, losses), strict=True) if new != old]
    return request.override(messages=with_notices(request.messages, losses)), update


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
