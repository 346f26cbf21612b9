"""Merges what the scripts of one step have stored, by the agent's rule for scripts that overlap.

The scripts of one step cannot see each other's writes, and after an interrupt they may end in different
processes. So each leaves its change in the graph's state, and they are merged before the model reads a reply.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AnyMessage, ToolMessage
from typing_extensions import TypedDict

from ... import Agent
from ..._values import read, write_settings


class Change(TypedDict):
    call_id: str | None
    found: dict[str, str | None]
    """What each key of `writes` held when the script started."""
    writes: dict[str, str | None]


class Loss(TypedDict):
    """The keys of a `Change` that are not kept, and the lines that tell the model so."""

    keys: list[str]
    notices: list[str]
    isError: bool


def add_changes(changes: list[Change], more: list[Change] | None) -> list[Change]:
    return [] if more is None else [*changes, *more]


def merge(agent: Agent, state: Mapping[str, Any]) -> tuple[dict[str, str | None], dict[str | None, Loss]]:
    """The writes that are kept, in the order of the calls, and the loss of each call that the model must be told of."""
    changes: list[Change] = state.get("script_changes", [])
    if not changes:
        return {}, {}
    given = [{"before": _values(it["found"]), "after": _values(it["writes"])} for it in changes]
    start = _values(state.get("script_state", {}))
    losses: list[Loss] = read(agent._native.merge(write_settings(start), write_settings(given)))
    writes: dict[str, str | None] = {}
    for change, loss in zip(changes, losses, strict=True):
        lost = set(loss["keys"])
        writes |= {key: text for key, text in change["writes"].items() if key not in lost}
    return writes, {change["call_id"]: loss for change, loss in zip(changes, losses, strict=True) if loss["notices"]}


def with_notices(messages: Sequence[AnyMessage], losses: Mapping[str | None, Loss]) -> list[AnyMessage]:
    """Adds each loss's notices to its reply. The reply is not replaced, since other middleware may have redacted it."""
    told, left = list(messages), dict(losses)
    # The latest message is the one that is meant, since some models use the id of a call again in a later step.
    for index, message in reversed(list(enumerate(messages))):
        if isinstance(message, ToolMessage) and (loss := left.pop(message.tool_call_id, None)):
            old, text = message.content, "\n".join(loss["notices"])
            content = f"{old}\n{text}" if isinstance(old, str) else [*old, {"type": "text", "text": text}]
            status = "error" if loss["isError"] else message.status
            told[index] = message.model_copy(update={"content": content, "status": status})
    return told


def _values(texts: Mapping[str, str | None]) -> dict[str, Any]:
    return {key: read(text) for key, text in texts.items() if text is not None}
