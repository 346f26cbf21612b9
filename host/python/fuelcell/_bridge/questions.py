"""What a job asks of the program's functions, and how each outcome is worded as an answer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from .._native import Encoded
from .._options import rulings_json
from .._tools.call import Call, Deferred, Deny, ToolError
from .._types import CallRecord, Pending
from .._values import MAX_DEPTH, encode, read, write, write_settings

if TYPE_CHECKING:
    import asyncio

    from .._tools.tool import Callback
    from .job import Job

Answer: TypeAlias = Encoded | tuple[str, str]
"""A value, or the name of a variant of the bridge's `Answer` and its text."""


def log_failure(subject: str, error: BaseException) -> None:
    import logging

    logging.getLogger("fuelcell").error("%s failed", subject, exc_info=error)


class Question:
    subject: str
    """Names the function in the log."""
    callback: Callback
    arguments: tuple[Any, ...]
    is_open = True
    task: asyncio.Task[Any] | None = None

    def __init__(self, job: Job, ticket: int, message: Any) -> None:
        self.job = job
        self.ticket = ticket
        self.read(message)

    def read(self, message: Any) -> None:
        """Sets `callback` and its `arguments`."""
        raise NotImplementedError

    def answer(self, result: Any) -> Answer:
        return "value", "null"

    def failure(self, error: BaseException) -> Answer:
        log_failure(self.subject, error)
        return "hidden", f"{self.subject} failed"

    def abandon(self) -> None:
        self.is_open = False


class ToolCall(Question):
    def read(self, message: Any) -> None:
        (id, tool, args, key), handler = message
        self.call = Call(id, tool, args, key, self.job.context)
        self.subject = f"the tool {tool!r}"
        self.callback, self.arguments = self.job.tools[handler], (self.call,)

    def answer(self, result: Any) -> Answer:
        try:
            return encode(result, "result")
        except ValueError as error:
            log_failure(self.subject, error)
            return "error", _encodable(f"the tool ran, but its result cannot reach a script: {error}")

    def failure(self, error: BaseException) -> Answer:
        if isinstance(error, ToolError):
            failure = {"message": _encodable(str(error)), "data": error.data, "unknown": error.unknown}
            try:
                return "detailed", write(failure, "error", MAX_DEPTH + 1)
            except ValueError as cause:
                log_failure(self.subject, cause)
                return "detailed", write({**failure, "data": None}, "error")
        return ("deferred", "") if isinstance(error, Deferred) else super().failure(error)

    def abandon(self) -> None:
        super().abandon()
        self.call.is_cancelled = True


class Judge(Question):
    subject = "the policy"

    def read(self, message: Any) -> None:
        (id, tool, args, key), changes = message
        history = self.job.history
        for record in map(CallRecord, read(changes)):
            history[record.id : record.id + 1] = [record]
        self.callback, self.arguments = self.job.policy, (Call(id, tool, args, key, self.job.context), history.copy())

    def answer(self, result: Any) -> Answer:
        decision = Deny("the call was denied") if result == "deny" else result
        if isinstance(decision, Deny):
            return "value", write({"deny": _encodable(decision.message)}, "message")
        if decision not in ("allow", "ask"):
            raise TypeError(f'a policy gives "allow", "ask", "deny" or a Deny, and not {result!r}')
        return "value", f'"{decision}"'


class Append(Question):
    subject = "the journal's store"

    def read(self, message: Any) -> None:
        self.callback, self.arguments = self.job.store, message


class Ask(Question):
    subject = "on_pending"

    def read(self, message: Any) -> None:
        self.callback, self.arguments = self.job.on_pending, ([Pending(it) for it in read(message)],)

    def answer(self, result: Any) -> Answer:
        return "value", write_settings(None if result is None else rulings_json(result))


QUESTIONS: dict[str, type[Question]] = {"call": ToolCall, "judge": Judge, "append": Append, "ask": Ask}


def _encodable(message: str) -> str:
    """Escapes any lone surrogate, which a file's name, for one, can bring into a message."""
    return message.encode(errors="backslashreplace").decode()
