"""A Temporal worker that runs scripts, with one activity for each stretch between pauses."""

import asyncio
import os
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import Worker

with workflow.unsafe.imports_passed_through():
    from fuelcell import Sandbox

QUEUE = "scripts"


@dataclass
class Stretch:
    code: str
    rulings: list[Any] = field(default_factory=list)
    seen: int = 0
    """The size of the journal when the calls that the rulings are for were shown."""


@dataclass
class Outcome:
    value: Any
    error: str | None
    pending: list[dict[str, Any]]
    seen: int


class Scripts:
    """Keeps journals in a folder that all workers share. They can outgrow a payload, and must outlast a failed try."""

    def __init__(self, sandbox: Sandbox, folder: Path) -> None:
        self.sandbox, self.folder = sandbox, folder

    @activity.defn
    async def advance(self, stretch: Stretch) -> Outcome:
        journal = self.folder / f"{activity.info().workflow_run_id}.journal"
        if journal.exists():
            # Temporal may try an activity again, and an approval must not count a second time.
            rulings = stretch.rulings if journal.stat().st_size == stretch.seen else []
            report = await self.sandbox.resume(journal, rulings=rulings)
        else:
            report = await self.sandbox.run(stretch.code, journal_file=journal)
        if report.error and report.error.code == "INVALID_REQUEST" and stretch.rulings:
            activity.logger.warning("the rulings were refused: %s", report.error.message)
            return await self.advance(Stretch(stretch.code))
        pending = [{"id": it.id, "tool": it.tool, "args": it.args, "reason": it.reason} for it in report.pending]
        return Outcome(report.value, report.error.message if report.error else None, pending, journal.stat().st_size)


@workflow.defn
class RunScript:
    def __init__(self) -> None:
        self.waiting: list[dict[str, Any]] = []
        self.rulings: list[dict[str, Any]] = []

    @workflow.run
    async def run(self, code: str) -> Outcome:
        stretch = Stretch(code)
        while True:
            outcome = await workflow.execute_activity_method(
                Scripts.advance, stretch, start_to_close_timeout=timedelta(minutes=2)
            )
            if not outcome.pending:
                return outcome
            self.waiting, self.rulings = outcome.pending, []
            await workflow.wait_condition(lambda: bool(self.rulings))
            self.waiting, stretch = [], Stretch(code, self.rulings, outcome.seen)

    @workflow.query
    def pending(self) -> list[dict[str, Any]]:
        return self.waiting

    @workflow.signal
    def rule(self, rulings: list[dict[str, Any]]) -> None:
        """An approval counts for the reason `ask` unless it names another, so a late one repeats no call."""
        self.rulings = [{"pending_for": "ask", **it} if it.get("action") == "approve" else it for it in rulings]


async def main() -> None:
    folder = Path(os.environ["JOURNALS"])

    def send(to: str) -> str:
        """Stands for a tool with an effect."""
        with (folder / "outbox").open("a") as outbox:
            print(to, file=outbox)
        return "sent"

    scripts = Scripts(Sandbox(tools={"mail:send": send}, ask=["mail:*"]), folder)
    client = await Client.connect(os.environ.get("TEMPORAL_ADDRESS", "localhost:7233"))
    await Worker(client, task_queue=QUEUE, workflows=[RunScript], activities=[scripts.advance]).run()


if __name__ == "__main__":
    asyncio.run(main())
