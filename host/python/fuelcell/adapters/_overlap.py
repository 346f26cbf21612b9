"""The agent's rule for scripts that overlap, as LangGraph allows it to be applied.

The scripts of one step cannot see each other's writes, and after an interrupt they may end in different
processes. So each leaves its change in the graph's state, and they are merged before the model reads a reply.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AnyMessage, ToolMessage
from typing_extensions import TypedDict

from .._values import write

CUT_PREFIX = "cut:"


class Change(TypedDict):
    call_id: str | None
    found: dict[str, str | None]
    """What each key of `writes` held when the script started."""
    writes: dict[str, str | None]


def add_changes(changes: list[Change], more: list[Change] | None) -> list[Change]:
    return [] if more is None else [*changes, *more]


def merge(state: Mapping[str, Any]) -> tuple[dict[str, str | None], dict[str | None, dict[str, str]]]:
    """The writes that hold, in the order of the calls, and the `text` and `status` for each call that lost some."""
    writes: dict[str, str | None] = {}
    refusals = {}
    for change in state.get("script_changes", ()):
        now = {**state.get("script_state", {}), **writes}
        taken = sorted(key for key, text in change["found"].items() if now.get(key) != text)
        if own := [key for key in taken if not key.startswith(CUT_PREFIX)]:
            text = (
                f"This script failed: another one changed {write(own[0][:200], 'key')} after this one started, "
                "so nothing that this one stored is kept; its calls stand."
            )
            refusals[change["call_id"]] = {"text": text, "status": "error"}
            continue
        # The agent chose these keys, so a clash is no fault of the script's.
        if cut := [key for key in taken if change["writes"][key] is not None]:
            text = f"The value that was cut is not kept: {write(cut[0][:200], 'key')} holds that of another script."
            refusals[change["call_id"]] = {"text": text}
        writes |= {key: text for key, text in change["writes"].items() if key not in taken}
    return writes, refusals


def with_refusals(messages: Sequence[AnyMessage], refusals: Mapping[str | None, dict[str, str]]) -> list[AnyMessage]:
    """Adds to the replies and does not replace them, since other middleware may have redacted them."""
    told, left = list(messages), dict(refusals)
    # Some models use the id of a call again in a later step.
    for index, message in reversed(list(enumerate(messages))):
        if isinstance(message, ToolMessage) and (refusal := left.pop(message.tool_call_id, None)):
            old, text = message.content, refusal["text"]
            content = f"{old}\n{text}" if isinstance(old, str) else [*old, {"type": "text", "text": text}]
            told[index] = message.model_copy(
                update={"content": content, "status": refusal.get("status", message.status)}
            )
    return told
