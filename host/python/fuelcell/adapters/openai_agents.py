"""Code mode for the OpenAI Agents SDK: `Agent(name, tools=code_mode([...]))`.

The SDK lets only one kind of tool stop halfway for an approval: an agent. So `run_script` is an
agent whose model is the script. It asks for each call that needs an approval under that call's own
name and arguments, and has the journal in its own history, which a `RunState` saves.
"""

from __future__ import annotations

import asyncio
import copy
import inspect
import json
import re
import uuid
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any

from agents import (
    Agent,
    AgentsException,
    FunctionTool,
    Model,
    ModelResponse,
    RunConfig,
    Tool,
    ToolInputGuardrailData,
    ToolInputGuardrailTripwireTriggered,
    ToolOutputGuardrailData,
    ToolOutputGuardrailTripwireTriggered,
    ToolOutputImage,
    ToolOutputText,
    ToolTimeoutError,
    Usage,
    function_span,
    tool_namespace,
)
from agents.items import ToolApprovalItem
from agents.tool import (
    invoke_function_tool,
    maybe_invoke_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText
from typing_extensions import Unpack

from .. import Call, Deferred, Definition, Ruling, ToolError
from .._bridge.questions import log_failure
from .._values import read, write, write_settings
from ._scripts import RUN_SCRIPT, Abort, CodeModeOptions, Outcome, Paused, Scripts, Spec, Turn, plain
from ._store import JsonStore, Store

Context = ToolContext[Any]
APPROVED = "\0approved"
OTHER_TOOL = "script_call"
"""Stands in an approval for a tool that is the sandbox's own, such as an MCP server's."""
CONVERSATION = re.compile(r'\{"conversation":"([0-9a-f]{32})",')

_caller: ContextVar[Context] = ContextVar("caller")


def code_mode(
    tools: Iterable[Tool],
    *,
    conversation: Callable[[Context], str] | None = None,
    store: Store | None = None,
    **options: Unpack[CodeModeOptions],
) -> list[Tool]:
    """Gives `run_script` in place of the function tools. Hosted tools, agents and direct-only tools stay as they are.

    Args:
        conversation: Names the conversation whose state a script gets. Without it, a reply names
            the state, and a run finds that in its history.
        store: Keeps the state. The default is a folder in the user's state folder.
    """
    inner: list[FunctionTool] = []
    direct: list[Tool] = []
    for tool in tools:
        if isinstance(tool, FunctionTool) and not tool._is_agent_tool and tool.allowed_callers != ["direct"]:
            inner.append(tool)
        else:
            direct.append(tool)
    return [*_CodeMode(inner, conversation, JsonStore(store), Scripts(options)).tools(), *direct]


class _CodeMode(Model):
    def __init__(
        self,
        tools: list[FunctionTool],
        conversation: Callable[[Context], str] | None,
        store: JsonStore,
        scripts: Scripts,
    ) -> None:
        self._tools = {tool.qualified_name.replace(".", ":", 1): tool for tool in tools if tool.is_enabled is not False}
        self._conversation = conversation
        self._store = store
        self._scripts = scripts

    def tools(self) -> list[FunctionTool]:
        if all(tool.is_enabled is True for tool in self._tools.values()):
            agent = self._scripts.agent(map(self._spec, self._tools))
        else:
            # A description is the same for everyone, so it names no tool, and leaves them to the search.
            agent = self._scripts.agent([Spec("any")], max_description=0)
        return [self._run_script(it) if it.name == RUN_SCRIPT else self._search(it) for it in agent.definitions_sync()]

    def _spec(self, name: str) -> Spec:
        tool = self._tools[name]
        return Spec(name, tool.description, tool.params_json_schema, tool.output_json_schema)

    def _search(self, definition: Definition) -> FunctionTool:
        async def search(ctx: Context, arguments: str) -> str:
            return (await (await self._turn(ctx, {})).begin(definition.name, arguments))["text"]

        return FunctionTool(definition.name, definition.description, definition.input_schema, search, False)

    def _run_script(self, definition: Definition) -> FunctionTool:
        async def approved(_ctx: Context, _arguments: str) -> str:
            return APPROVED

        async def outcome(result: Any) -> Any:
            return _result(json.loads(result.final_output))

        def asker(name: str, namespace: str | None) -> FunctionTool:
            tool = FunctionTool(name, "", {}, approved, False, needs_approval=True)
            return tool_namespace(name=namespace, description=namespace, tools=[tool])[0] if namespace else tool

        names = dict.fromkeys([(OTHER_TOOL, None), *((it.name, it._tool_namespace) for it in self._tools.values())])
        asking: list[Tool] = [asker(*it) for it in names]
        tool = Agent[Any](RUN_SCRIPT, model=self, tools=asking).as_tool(
            definition.name,
            definition.description,
            custom_output_extractor=outcome,
            # The caller's config may name another model, which would then read the journal.
            run_config=RunConfig(trace_include_sensitive_data=False),
            max_turns=2**31,
            failure_error_function=None,
        )
        run_agent = tool.on_invoke_tool

        async def run_script(ctx: Context, _arguments: str) -> Any:
            token = _caller.set(ctx)
            try:
                return await run_agent(ctx, json.dumps({"input": RUN_SCRIPT}))
            finally:
                _caller.reset(token)

        tool.params_json_schema, tool.on_invoke_tool = definition.input_schema, run_script
        return tool

    async def get_response(
        self, system_instructions: str | None, input: Any, *args: Any, **kwargs: Any
    ) -> ModelResponse:
        """Takes the script one step on."""
        ctx = _caller.get()
        conversation = self._conversation(ctx) if self._conversation else _conversation_of(ctx)
        turn = await self._turn(ctx, await self._store.state(conversation))
        said = [item["content"][0]["text"] for item in input if item.get("role") == "assistant"]
        if said:
            paused: Paused = read(said[-1])
            answers = {it["call_id"]: it["output"] for it in input if it.get("type") == "function_call_output"}
            outcome = await turn.resume(paused, [_ruling(it, answers[it["key"]]) for it in paused["calls"]])
        else:
            outcome = await turn.begin(RUN_SCRIPT, ctx.tool_arguments)
        if outcome["paused"]:
            return _response(outcome["paused"], [self._request(it) for it in outcome["paused"]["calls"]])
        outcome = await self._store.commit(conversation, turn, outcome)
        if self._conversation is None and (outcome["writes"] or turn.state) and outcome["text"].startswith('{"'):
            outcome["text"] = f'{{"conversation":"{conversation}",{outcome["text"][1:]}'
        return _response({**outcome, "writes": {}}, [])

    def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        raise NotImplementedError("An agent that is a tool streams only if it is given `on_stream`.")

    def _request(self, call: dict[str, Any]) -> ResponseFunctionToolCall:
        if tool := self._tools.get(call["tool"]):
            return _function_call(tool.name, write(call["args"], "args"), call["key"], tool._tool_namespace)
        return _function_call(OTHER_TOOL, write({"tool": call["tool"], "args": call["args"]}, "args"), call["key"])

    async def _turn(self, ctx: Context, state: dict[str, str]) -> Turn:
        async def dispatch(call: Call, is_approved: bool) -> Any:
            return await _dispatch(self._tools[call.tool], ctx, call, is_approved)

        enabled = [name for name, tool in self._tools.items() if await _is_enabled(tool, ctx)]
        agent = await asyncio.to_thread(self._scripts.agent, map(self._spec, enabled))
        return Turn(agent, dispatch, state, ctx, may_rebase=True)


def _conversation_of(ctx: Context) -> str:
    """The conversation's id, from the history before this run, or else from the run's rulings: a tool sees no more."""
    # Another tool's output may be a stranger's text, which must not choose the state.
    scripts = {item.get("call_id") for item in ctx.turn_input if item.get("name") == RUN_SCRIPT}
    for item in reversed(ctx.turn_input):
        output: Any = item.get("output") if item.get("call_id") in scripts else None
        text = output[0].get("text") if isinstance(output, list) and output else output
        if isinstance(text, str) and (found := CONVERSATION.match(text)):
            return found[1]
    # A `RunState` saves rulings, so a new name is kept as the reason for refusing a call that nobody made.
    key = "fuelcell_conversation"
    if ctx.get_rejection_message(key, key) is None and isinstance(ctx.agent, Agent):
        note = ToolApprovalItem(ctx.agent, _function_call(key, "{}", key))
        ctx.reject_tool(note, rejection_message=uuid.uuid4().hex)
    return ctx.get_rejection_message(key, key) or uuid.uuid4().hex


def _function_call(name: str, arguments: str, call_id: str, namespace: str | None = None) -> ResponseFunctionToolCall:
    call = ResponseFunctionToolCall(type="function_call", name=name, arguments=arguments, call_id=call_id)
    return call.model_copy(update={"namespace": namespace}) if namespace else call


def _response(said: object, calls: Sequence[ResponseFunctionToolCall]) -> ModelResponse:
    text = ResponseOutputText(type="output_text", text=write_settings(said), annotations=[])
    message = ResponseOutputMessage(
        id=uuid.uuid4().hex, type="message", role="assistant", status="completed", content=[text]
    )
    return ModelResponse(output=[message, *calls], usage=Usage(), response_id=None)


def _ruling(call: dict[str, Any], answer: str) -> Ruling:
    return (
        Ruling(id=call["id"], action="approve")
        if answer == APPROVED
        else Ruling(id=call["id"], action="deny", message=answer)
    )


def _result(outcome: Outcome) -> Any:
    images = [ToolOutputImage(image_url=f"data:{it['mimeType']};base64,{it['data']}") for it in outcome["images"]]
    return [ToolOutputText(text=outcome["text"]), *images] if images else outcome["text"]


async def _is_enabled(tool: FunctionTool, ctx: Context) -> bool:
    if isinstance(tool.is_enabled, bool) or ctx.agent is None:
        return tool.is_enabled is True
    is_enabled = tool.is_enabled(ctx, ctx.agent)
    return await is_enabled if inspect.isawaitable(is_enabled) else is_enabled


async def _dispatch(tool: FunctionTool, caller: Context, call: Call, is_approved: bool) -> Any:
    """Makes one call as the SDK's runner does: approval, guardrails, the agent's hooks, and the timeout."""
    request = _function_call(tool.name, call.args_json, call.key, tool._tool_namespace)
    ctx = ToolContext.from_agent_context(caller, call.key, request)
    agent: Any = caller.agent
    if (
        not is_approved
        and (await evaluate_function_tool_approval(tool, ctx, call.args_json, call.key)).outcome != "invoke"
    ):
        raise Deferred
    with function_span(tool.name):
        for before in tool.tool_input_guardrails or ():
            said = await before.run(ToolInputGuardrailData(ctx, agent))
            _obey(said.behavior, ToolInputGuardrailTripwireTriggered(before, said))
        if agent.hooks:
            await agent.hooks.on_tool_start(ctx, agent, tool)
        result, failure = await _invoke(tool, ctx)
        for after in tool.tool_output_guardrails or ():
            said = await after.run(ToolOutputGuardrailData(ctx, agent, result))
            _obey(said.behavior, ToolOutputGuardrailTripwireTriggered(after, said))
        if agent.hooks:
            await agent.hooks.on_tool_end(ctx, agent, tool, result)
    if failure is not None:
        raise failure
    return plain(result.text if isinstance(result, ToolOutputText) else result)


async def _invoke(tool: FunctionTool, ctx: Context) -> tuple[Any, ToolError | None]:
    """Calls a tool and gives any failure apart, since the SDK words one as a result, which a script would use."""
    raising = set_function_tool_failure_error_function(copy.copy(tool), None)
    raising.timeout_behavior = "raise_exception"
    try:
        return await invoke_function_tool(function_tool=raising, context=ctx, arguments=ctx.tool_arguments), None
    except ToolError as error:
        return str(error), error
    except ToolTimeoutError as error:
        if tool.timeout_behavior == "raise_exception":
            raise Abort from error
        return str(error), ToolError(str(error), unknown=True)
    except Exception as error:
        message = await maybe_invoke_function_tool_failure_error_function(function_tool=tool, context=ctx, error=error)
        if message is None:
            raise Abort from error
        log_failure(f"the tool {tool.name!r}", error)
        return message, ToolError(message)


def _obey(behavior: Any, tripwire: AgentsException) -> None:
    if behavior["type"] == "raise_exception":
        raise Abort from tripwire
    if behavior["type"] == "reject_content":
        raise ToolError(behavior["message"])
