"""Code mode for pydantic-ai: `Agent(model, tools=..., capabilities=[CodeMode()])`."""

from __future__ import annotations

import asyncio
import base64
import sys
import time
from collections.abc import Awaitable, Collection
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import Any

from pydantic import ValidationError
from pydantic_ai import BinaryContent, CallToolsNode, RunContext, ToolApproved, ToolDenied, ToolReturn
from pydantic_ai._appended_messages import append_to_history
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, ToolSearch
from pydantic_ai.exceptions import (
    ApprovalRequired,
    CallDeferred,
    ModelRetry,
    RunCancelled,
    ToolFailed,
    ToolRetryError,
    UsageLimitExceeded,
    UserError,
)
from pydantic_ai.messages import ModelRequest, ToolCallPart, UserContent
from pydantic_ai.tool_manager import ToolManager
from pydantic_ai.tools import ToolDefinition, ToolUIVisibility
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
from pydantic_core import SchemaValidator, core_schema
from typing_extensions import Unpack

from .. import Agent, Call, Deferred, Ruling, ToolError
from .._tools.hints import explain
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
    kept_names,
    plain,
)
from ._store import JsonStore, Store

# The library judges the arguments, and tells the model what to send.
ANY_OBJECT = SchemaValidator(core_schema.dict_schema())
HIDDEN_FROM_UI: tuple[ToolUIVisibility, ...] = ("private", "redacted")
"""A script can give any tool's result, so it is hidden as much as the most hidden of them."""
NOT_BEGUN = "not begun"
LOST = "The paused script is not in the store, or has been resumed already. Calls that it made may have taken effect."


class CodeMode(AbstractCapability[Any]):
    """Puts the agent's tools behind `run_script`. Calls go through its tool manager, with its `RunContext`.

    Args:
        keep: The names of tools that the model still calls directly.
        store: Keeps state and paused scripts. The default is a folder in the user's state folder.
    """

    def __init__(self, *, keep: Collection[str] = (), store: Store | None = None, **options: Unpack[CodeModeOptions]):
        self._keep = kept_names(keep)
        self._store = JsonStore(store)
        self._scripts = Scripts(options)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost", wraps=[ToolSearch])

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return _Toolset(toolset, self)

    @property
    def _moves_tools_behind_its_own(self) -> bool:
        """Keeps the framework from refusing a tool that the model was once offered, and is no longer."""
        return True

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        """Has a denial reach the script. The framework would skip `run_script`, and hide what it has done."""
        if isinstance(node, CallToolsNode) and (results := node.tool_call_results):
            for call in node.model_response.tool_calls:
                if call.tool_name == RUN_SCRIPT and isinstance(denial := results.get(call.tool_call_id), ToolDenied):
                    name = _script_name(ctx, call.tool_call_id, call.args_as_dict())
                    if isinstance(paused := await self._store.take(name), dict):
                        await self._store.put(name, {**paused, "denial": denial.message})
                        results[call.tool_call_id] = ToolApproved()
        return node

    async def wrap_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, args: Any, handler: Any, **_: Any
    ) -> Any:
        return await self._note_if_held(ctx, call, handler(args), Exception)

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, args: Any, handler: Any, **_: Any
    ) -> Any:
        return await self._note_if_held(ctx, call, handler(args), ApprovalRequired)

    async def _note_if_held(
        self, ctx: RunContext[Any], call: ToolCallPart, work: Awaitable[Any], held: type[Exception]
    ) -> Any:
        """Notes a script that a hook holds for an approval, so that it is not taken for one whose journal is lost."""
        try:
            return await work
        except held as reason:
            if call.tool_name == RUN_SCRIPT and not (ctx.tool_call_approved or isinstance(reason, _Pause)):
                await self._store.put(_script_name(ctx, call.tool_call_id, call.args_as_dict()), NOT_BEGUN)
                _date_history(ctx)
            raise

    def _is_for_scripts(self, ctx: RunContext[Any], tool: ToolDefinition) -> bool:
        is_for_model = tool.tool_kind or tool.unless_native or (tool.annotations and tool.annotations.model_facing)
        is_callable = tool.kind in ("function", "unapproved") and ctx.is_tool_available(tool)
        return is_callable and not is_for_model and tool.name not in self._keep


class _Pause(ApprovalRequired):
    """Calls inside a script wait for an approval."""


def _script_name(ctx: RunContext[Any], call_id: str | None, arguments: dict[str, Any]) -> object:
    return ["script", ctx.conversation_id, call_id, arguments]


@dataclass(kw_only=True)
class _ScriptTool(ToolsetTool[Any]):
    agent: Agent
    inner: dict[str, ToolsetTool[Any]]


@dataclass
class _Toolset(WrapperToolset[Any]):
    mode: CodeMode

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        tools = await self.wrapped.get_tools(ctx)
        inner = {name: tool for name, tool in tools.items() if self.mode._is_for_scripts(ctx, tool.tool_def)}
        direct = {name: tool for name, tool in tools.items() if name not in inner}
        if RUN_SCRIPT in direct:
            raise UserError(f"Code mode needs the name {RUN_SCRIPT!r}, which another tool has.")
        definitions = [tool.tool_def for tool in inner.values()]
        specs = [Spec(it.name, it.description, it.parameters_json_schema, it.return_schema) for it in definitions]
        visibilities = {it.ui_visibility for it in definitions}
        # The framework's own tool search has the same name as ours, so all tools are declared beside it.
        agent = await asyncio.to_thread(
            self.mode._scripts.agent, specs, sys.maxsize if SEARCH_TOOLS in direct else None
        )
        ours = {
            it.name: _ScriptTool(
                toolset=self,
                tool_def=ToolDefinition(
                    name=it.name,
                    description=it.description,
                    parameters_json_schema=it.input_schema,
                    sequential=any(definition.sequential for definition in definitions),
                    ui_visibility=next((it for it in HIDDEN_FROM_UI if it in visibilities), None),
                ),
                max_retries=ctx.max_retries,
                args_validator=ANY_OBJECT,
                agent=agent,
                inner=inner,
            )
            for it in await agent.definitions()
        }
        return {**ours, **direct}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        if not isinstance(tool, _ScriptTool):
            return await self.wrapped.call_tool(name, tool_args, ctx, tool)
        store, script = self.mode._store, _script_name(ctx, ctx.tool_call_id, tool_args)
        calls = _Calls(self.wrapped, tool, ctx)
        turn = Turn(tool.agent, calls.dispatch, await store.state(ctx.conversation_id), ctx, may_rebase=True)
        # The paused script is taken out of the store, so that an approval which comes twice resumes it once.
        kept: Any = await store.take(script) if name == RUN_SCRIPT and ctx.tool_call_approved else NOT_BEGUN
        began = time.time()
        if kept == NOT_BEGUN:
            outcome = await turn.begin(name, tool_args)
        elif kept is None:
            raise ToolFailed(LOST)
        elif _history_ends_before(ctx, kept["began"]):
            raise await self._pause(ctx, script, {**kept, "denial": None})
        else:
            outcome = await turn.resume(kept, _rulings(kept, kept.get("denial"), ctx.tool_call_metadata))
        if paused := outcome["paused"]:
            waiting = [{**it, **calls.metadata.get(it["id"], {})} for it in paused["calls"]]
            raise await self._pause(ctx, script, {**paused, "began": began}, waiting)
        outcome = await store.commit(ctx.conversation_id, turn, outcome)
        return _result(outcome, calls.content)

    async def _pause(
        self, ctx: RunContext[Any], script: object, kept: dict[str, Any], waiting: list[dict[str, Any]] | None = None
    ) -> _Pause:
        await self.mode._store.put(script, kept)
        _date_history(ctx)
        return _Pause({"calls": waiting or kept["calls"]})


def _date_history(ctx: RunContext[Any]) -> None:
    """Adds an empty request, which no model is sent, to tell apart the pauses of a script: they share one id."""
    append_to_history(ctx, ModelRequest([], timestamp=datetime.now(timezone.utc)))


def _history_ends_before(ctx: RunContext[Any], moment: float) -> bool:
    """Whether the history ends before `moment`. If so, its ruling is for an earlier pause, and has come twice."""
    last = ctx.messages[-1]
    return isinstance(last, ModelRequest) and last.timestamp is not None and last.timestamp.timestamp() < moment


def _rulings(paused: Paused, denial: str | None, metadata: dict[str, Any] | None) -> list[Ruling]:
    ids = [call["id"] for call in paused["calls"]]
    approved = () if denial is not None else (metadata or {}).get("approve", ids)
    message = None if denial == ToolDenied().message else denial
    return [Ruling(id=id, action="approve" if id in approved else "deny", message=message) for id in ids]


def _result(outcome: Outcome, content: list[UserContent]) -> ToolReturn[str]:
    if outcome["is_error"]:
        raise ToolFailed(outcome["text"])
    images = [BinaryContent(base64.b64decode(it["data"]), media_type=it["mimeType"]) for it in outcome["images"]]
    return ToolReturn(outcome["text"], content=[*content, *images] or None)


class _Calls:
    """The calls of one step of a script."""

    def __init__(self, toolset: AbstractToolset[Any], tool: _ScriptTool, ctx: RunContext[Any]) -> None:
        self._ctx = ctx
        self._manager = ToolManager(toolset, root_capability=ctx.root_capability, ctx=ctx, tools=tool.inner)
        is_sequential = tool.tool_def.sequential or self._manager.get_parallel_execution_mode() == "sequential"
        self._turns = asyncio.Lock() if is_sequential else nullcontext()
        self._running = 0
        self.content: list[UserContent] = []
        """What tools sent to the model beside their results."""
        self.metadata: dict[int, dict[str, Any]] = {}
        """What tools said of the calls that need an approval."""

    async def dispatch(self, call: Call, is_approved: bool) -> Any:
        try:
            async with self._turns:
                result = await self._handle(call, is_approved)
        except ApprovalRequired as required:
            self.metadata[call.id] = {"metadata": required.metadata} if required.metadata else {}
            raise Deferred from None
        except CallDeferred:
            raise ToolError("this tool's result comes later, so a script cannot wait for it") from None
        except ValidationError as error:
            raise explain(error) from None
        except (ModelRetry, ToolFailed, ToolRetryError) as error:
            raise ToolError(str(error)) from None
        except (UsageLimitExceeded, RunCancelled, UserError) as error:
            raise Abort from error
        if isinstance(result, ToolDenied):
            raise ToolError(result.message)
        if isinstance(result, ToolReturn):
            self.content += [result.content] if isinstance(result.content, str) else result.content or []
            result = result.return_value
        if isinstance(result, BinaryContent) and result.is_image:
            return {"type": "image", "data": result.data, "mimeType": result.media_type}
        return plain(result)

    async def _handle(self, call: Call, is_approved: bool) -> Any:
        ctx = self._ctx
        self._running += 1
        try:
            if ctx.usage_limits is not None:
                # The call of `run_script` counts too, once it has ended.
                projected = replace(ctx.usage, tool_calls=ctx.usage.tool_calls + self._running + 1)
                ctx.usage_limits.check_before_tool_call(projected)
            part = ToolCallPart(call.tool, call.args_json, tool_call_id=call.key)
            metadata = ctx.tool_call_metadata if is_approved else None
            return await self._manager.handle_call(
                part, approved=is_approved, metadata=metadata, wrap_validation_errors=False
            )
        finally:
            self._running -= 1
