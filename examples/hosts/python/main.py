"""Runs the script on stdin with two tools, and prints its report: main.py [PREFIX]"""

import asyncio
import json
import sys

from host import Tools, run


async def list_users(_args: object) -> list[dict[str, object]]:
    return [{"name": name, "active": name != "Bob"} for name in ("Alice", "Bob", "Charlie")]


async def add(numbers: list[float]) -> float:
    return sum(numbers)


tools: Tools = {"users:list": list_users, "math:add": add}
script = sys.stdin.buffer.read().decode()
report = asyncio.run(run(script, tools, prefix=sys.argv[1] if sys.argv[1:] else None))
print(json.dumps(report, separators=(",", ":")))
sys.exit(not report["success"])
