"""The tools that each framework's agent gets, and the program that takes one turn of its conversation.

Each turn has a process of its own, so all that lasts is in files in the working folder.
"""

import json
import sys
from datetime import date
from pathlib import Path

from pydantic import BaseModel


class Order(BaseModel):
    id: int
    day: date


def note(call):
    with Path("calls").open("a") as calls:
        print(call, file=calls)


def find(id: int) -> Order:
    """Finds an order."""
    note(f"find {id}")
    return Order(id=id, day=date(2026, 2, 3))


def count() -> str:
    """Counts the orders."""
    note("count")
    return "12"


def refund(id: int) -> bool:
    """Refunds an order."""
    note(f"refund {id}")
    return True


def crash() -> None:
    """Fails."""
    raise KeyError("password")


def script(prompt):
    """What a model writes for a prompt. Most of the tests' prompts are scripts already."""
    return {"Refund order 7.": "await tools.refund({ id: 7 })"}.get(prompt, prompt)


def main(turn):
    """The argument is a script, `approve` or `deny`. A turn gives the calls that wait, or the model's last reply."""
    seen = []
    result = turn(sys.argv[1], seen)
    print(json.dumps({**result, "seen": str(seen)}))
