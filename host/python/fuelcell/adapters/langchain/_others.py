"""A LangChain agent's other middleware, which the calls of a script must pass as the model's own do."""

from __future__ import annotations

import asyncio
import inspect
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    LLMToolSelectorMiddleware,
    ProviderToolSearchMiddleware,
    ToolCallLimitMiddleware,
    ToolSearchMiddleware,
)
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.graph import add_messages
from langgraph.runtime import get_runtime
from langgraph.types import Command

Middleware = AgentMiddleware[Any, Any, Any]
STOCK_PACKAGES = ("langchain", "langchain_anthropic", "langchain_openai")
STOCK_THAT_HIDES_TOOLS = (LLMToolSelectorMiddleware, ProviderToolSearchMiddleware, ToolSearchMiddleware)


@dataclass
class Others:
    wrappers: list[Middleware]
    """The middleware with a `wrap_tool_call`."""
    reviewers: list[Middleware]
    """The middleware that may hold, change or refuse a call in `after_model`."""
    counted: set[str]
    """The tools that have a limit of their own, which counts only the model's calls."""

    @classmethod
    def find(cls, ours: Middleware) -> Others | None:
        """Reads the middleware from the frame of the running `create_agent`, since LangChain tells none of the others."""
        frame = inspect.currentframe()
        while frame is not None and frame.f_code is not inspect.unwrap(create_agent).__code__:
            frame = frame.f_back
        listed = [] if frame is None else list(frame.f_locals.get("middleware", ()))
        if ours not in listed:
            return None
        for later in listed[listed.index(ours) + 1 :]:
            if isinstance(later, STOCK_THAT_HIDES_TOOLS) or _has_custom(later, "wrap_model_call"):
                raise ValueError(
                    f"List CodeModeMiddleware after {type(later).__name__}, "
                    "which could otherwise hide a tool from the model and not from its scripts."
                )
        listed.remove(ours)
        return cls(
            [it for it in listed if _overrides(it, "wrap_tool_call") or _overrides(it, "awrap_tool_call")],
            [it for it in listed if isinstance(it, HumanInTheLoopMiddleware) or _has_custom(it, "after_model")],
            {it.tool_name for it in listed if isinstance(it, ToolCallLimitMiddleware) and it.tool_name},
        )


def _overrides(middleware: Middleware, hook: str) -> bool:
    return getattr(type(middleware), hook) is not getattr(AgentMiddleware, hook)


def _has_custom(middleware: Middleware, hook: str) -> bool:
    """Whether the hook, sync or async, is the program's own. Those of decorators are in the base class's module."""
    modules = [getattr(type(middleware), it).__module__ for it in (hook, f"a{hook}") if _overrides(middleware, it)]
    return any(it == AgentMiddleware.__module__ or it.partition(".")[0] not in STOCK_PACKAGES for it in modules)


def with_calls(state: Mapping[str, Any], calls: list[ToolCall]) -> dict[str, Any]:
    """The state as if the model had made `calls`."""
    return {**state, "messages": [*state["messages"], AIMessage("", tool_calls=calls, id=uuid.uuid4().hex)]}


async def review(
    state: Mapping[str, Any], calls: list[ToolCall], reviewers: Sequence[Middleware], is_blocking: bool
) -> tuple[list[ToolCall | ToolMessage], dict[str, Any]]:
    """Each call as it is to be made, or the answer in its place; and the update of the state, which holds edits."""
    messages: Any = with_calls(state, calls)["messages"]
    update: dict[str, Any] = {}
    is_stopped = False
    for reviewer in reversed(reviewers):
        said = await _after_model(reviewer, {**state, **update, "messages": messages}, is_blocking)
        update |= (said.update if isinstance(said, Command) else said) or {}
        if new := update.pop("messages", None):
            messages = add_messages(messages, new)
        if update.pop("jump_to", None) in ("end", "model") or (isinstance(said, Command) and said.goto):
            is_stopped = True
            break
    last = next((it for it in reversed(messages) if isinstance(it, AIMessage)), None)
    verdicts: dict[str | None, ToolCall | ToolMessage] = {}
    if last is not None and not is_stopped:
        verdicts |= {it["id"]: it for it in last.tool_calls}
    verdicts |= {it.tool_call_id: it for it in messages if isinstance(it, ToolMessage)}
    refusal = ToolMessage("the agent's middleware refused the call", tool_call_id="", status="error")
    return [verdicts.get(call["id"], refusal) for call in calls], update


async def _after_model(reviewer: Middleware, state: dict[str, Any], is_blocking: bool) -> Any:
    if is_blocking:
        return reviewer.after_model(state, get_runtime())
    if _overrides(reviewer, "aafter_model"):
        return await reviewer.aafter_model(state, get_runtime())
    return await asyncio.to_thread(reviewer.after_model, state, get_runtime())
