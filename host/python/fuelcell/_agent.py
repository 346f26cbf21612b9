"""A model's side of the sandbox."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._bridge import Job, perform, perform_sync
from ._options import CallOptions, RulingOptions, to_json
from ._runs import Journal, Runner, from_journal
from ._sandbox import Sandbox
from ._types import Definition, Namespace, Reply
from ._values import read, write_settings

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AgentCallOptions(CallOptions, total=False):
    """The settings of a model's call."""

    state: Mapping[str, Any]
    """The state of a conversation that you keep, in place of the agent's own. The reply has the new one."""


class AgentResumeOptions(AgentCallOptions, RulingOptions, total=False):
    """The settings of a call that goes on after a pause."""

    approve_all: bool


class Agent:
    """Gives a model `run_script` and `search_tools` over a sandbox, and answers its calls to them.

    It keeps the state of one conversation.

    Args:
        budget: The characters in one reply, 24,000 by default.
        max_description: `run_script` declares the tools while that takes no more characters, 10,000 by default.
        namespaces: What each namespace of tools is for.
        state: What the conversation starts with.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        *,
        budget: int | None = None,
        max_description: int | None = None,
        namespaces: Sequence[Namespace] = (),
        state: Mapping[str, Any] | None = None,
    ) -> None:
        options = {"budget": budget, "max_description": max_description, "namespaces": namespaces, "state": state}
        self._native = _native.Agent(sandbox._native, write_settings(to_json(options)))
        self._runner = Runner(self._native, sandbox._runner.tools, sandbox._runner.policy)

    @property
    def state(self) -> dict[str, Any]:
        """A copy of what the conversation's scripts have stored."""
        return dict(read(self._native.state()))

    async def definitions(self) -> list[Definition]:
        """The tools to offer the model."""
        return [Definition(it) for it in await perform(Job(self._native, "definitions"))]

    def definitions_sync(self) -> list[Definition]:
        """As `definitions`."""
        return [Definition(it) for it in perform_sync(Job(self._native, "definitions"))]

    async def call(self, name: str, arguments: str | Mapping[str, Any], **options: Unpack[AgentCallOptions]) -> Reply:
        """Answers a model's call. Give the model the reply's `text` and `images`, and never its `report`."""
        return Reply(await perform(self._call(name, arguments, options)))

    def call_sync(self, name: str, arguments: str | Mapping[str, Any], **options: Unpack[AgentCallOptions]) -> Reply:
        """As `call`."""
        return Reply(perform_sync(self._call(name, arguments, options)))

    async def resume(self, journal: Journal, **options: Unpack[AgentResumeOptions]) -> Reply:
        """Goes on with a call whose run paused, from the journal in its reply's `report`."""
        return Reply(await perform(self._runner.task("resume", from_journal(journal), options, AgentResumeOptions)))

    def resume_sync(self, journal: Journal, **options: Unpack[AgentResumeOptions]) -> Reply:
        """As `resume`."""
        return Reply(perform_sync(self._runner.task("resume", from_journal(journal), options, AgentResumeOptions)))

    def _call(self, name: str, arguments: str | Mapping[str, Any], options: AgentCallOptions) -> Job:
        # A model's faults get a reply and no exception, so even a lone surrogate goes on, as its escape.
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, default=dict)
        name, text = (it.encode(errors="backslashreplace").decode() for it in (name, text))
        return self._runner.task("call", {"name": name, "arguments": text}, options, AgentCallOptions)
