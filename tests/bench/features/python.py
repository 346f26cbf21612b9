"""Times each feature through the Python package. It takes the file that main.mjs writes, and prints JSON."""

import asyncio
import json
import statistics
import sys
import time
from pathlib import Path

from fuelcell import Agent, Sandbox, Tool


async def median(seconds, work):
    """The median of microseconds, with the first third of the tries left out as a warm-up."""
    began, times = time.perf_counter(), []
    while (start := time.perf_counter()) < began + seconds:
        await work(len(times))
        times.append(1e6 * (time.perf_counter() - start))
    return statistics.median(times[len(times) // 3 :])


def as_tool(described):
    async def function(*_args, **_named):
        return described["result"]

    return Tool(function, description=described["description"], input_schema=described["inputSchema"])


async def main(case):
    sandbox = Sandbox({f"shop:{it['name']}": as_tool(it) for it in case["tools"]}, ask=["shop:refund"])
    agent = Agent(sandbox)
    kept = (await sandbox.run(case["scripts"]["setup"])).state

    async def run(script, serial, **options):
        report = await sandbox.run(f"{serial};\n{case['scripts'][script]}", **options)
        assert report.value == case["total"], report
        return report

    async def state(serial):
        nonlocal kept
        kept = (await run("state", serial, state=kept)).state

    async def approve(pending):
        return [{"id": pending[0].id, "action": "approve"}]

    async def search(_serial):
        assert case["best"] in (await agent.call("search_tools", {"query": case["query"]})).text

    features = {
        "tools": lambda serial: run("tools", serial),
        "state": state,
        "journal": lambda serial: run("journal", serial, journal_file=Path(case["folder"], f"python-{serial}.journal")),
        "ruling": lambda serial: run("ruling", serial, on_pending=approve),
        "search": search,
    }
    print(json.dumps({name: await median(case["seconds"], work) for name, work in features.items()}))


asyncio.run(main(json.loads(Path(sys.argv[1]).read_text())))
