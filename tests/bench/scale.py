"""The Python package's start, and its memory under many runs. It needs Linux."""

import asyncio
import re
import statistics
import subprocess
import sys
from pathlib import Path

from fuelcell import Sandbox

WAITING, IN_TURN = 10_000, 100_000
CALL = "'await tools.add({ a: 1, b: 2 })'"
STARTS = {
    "no tools": ("", "Sandbox().run_sync('1 + 2')"),
    "a tool without hints": ("def add(a, b): return a + b", f"Sandbox([add]).run_sync({CALL})"),
    "an async tool, with asyncio imported before": (
        "import asyncio\nasync def add(a, b): return a + b",
        f"asyncio.run(Sandbox([add]).run({CALL}))",
    ),
    "a tool with scalar hints": ("def add(a: int, b: int) -> int: return a + b", f"Sandbox([add]).run_sync({CALL})"),
    "a tool with other hints": ("def add(a: int, b: int | None): return a + b", f"Sandbox([add]).run_sync({CALL})"),
    "the same, with pydantic in use before": (
        "import pydantic\nclass Model(pydantic.BaseModel): a: int\ndef add(a: int, b: int | None): return a + b",
        f"Sandbox([add]).run_sync({CALL})",
    ),
}
PROGRAM = """{}
import time
wall, cpu = time.perf_counter(), time.process_time()
from fuelcell import Sandbox
assert {}.value == 3
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def starts():
    for name, parts in STARTS.items():
        times = [subprocess.check_output([sys.executable, "-c", PROGRAM.format(*parts)]).split() for _ in range(11)]
        wall, cpu = (1000 * statistics.median(map(float, column)) for column in zip(*times, strict=True))
        print(f"import to first result, {name}: {wall:.0f} ms ({cpu:.0f} ms of CPU)")


def memory():
    kibibytes = re.search(r"Pss:\s+(\d+)", Path("/proc/self/smaps_rollup").read_text())[1]
    return f"{int(kibibytes) >> 10} MiB"


async def many():
    waiting, everyone = set(), asyncio.Event()

    async def meet(n: int) -> int:
        if not everyone.is_set():
            waiting.add(n)
            if len(waiting) == WAITING:
                print(f"with {WAITING:,} runs waiting: {memory()}")
                everyone.set()
        await everyone.wait()
        return n

    async def run(n):
        assert (await sandbox.run(f"await tools.meet({n})")).value == n

    sandbox = Sandbox([meet], limits={"timeout_ms": 600_000})
    print(f"before any run: {memory()}")
    await asyncio.gather(*map(run, range(WAITING)))
    for n in range(1, IN_TURN + 1):
        await run(n)
        if n in (IN_TURN // 10, IN_TURN):
            print(f"after {n:,} more in turn: {memory()}")


starts()
asyncio.run(many())
