"""Times every workload from Python, on Monty, quickjs-rs and fuelcell's package, and checks every answer.

    compare.py [--workloads DIR] [--seconds S] [NAME...]

A figure is mean wall microseconds per script, from source text to Python value, with a fresh sandbox
for each script and async tools that return Python objects. `lead` is the faster rival's time over
fuelcell's. Monty runs Python, so it takes part only where MONTY has the same script.
"""

import argparse
import asyncio
import itertools
import json
import os
import subprocess
import time
from pathlib import Path

from fuelcell import Sandbox
from pydantic_monty import AsyncMonty
from quickjs_rs import Runtime

ORDERS = """
revenue = {}
for order in await call_tool('orders:listSIZE', {}):
    if order['status'] == 'paid':
        revenue[order['region']] = revenue.get(order['region'], 0) + order['cents']
[f'{region}: {cents / 100:.2f}' for region, cents in sorted(revenue.items(), key=lambda item: -item[1])[:3]]
"""
MONTY = {
    "empty": "1 + 1",
    "two-calls": """
on_duty = [person for person in await call_tool('staff:list', {}) if person['onDuty']]
rate = await call_tool('rates:get', {'currency': 'EUR'})
{'count': len(on_duty), 'names': [person['name'] for person in on_duty], 'rate': rate['value']}
""",
    "chatty": """
total = 0
for id in range(100):
    total += (await call_tool('items:get', {'id': id}))['price'] * (id % 3)
total
""",
    "fan-out": """
import asyncio
sum(item['price'] for item in await asyncio.gather(*[call_tool('items:get', {'id': id}) for id in range(50)]))
""",
    **{f"orders-{size}": ORDERS.replace("SIZE", size) for size in ("100", "1k", "10k")},
}
# Node gives the tools' results, and the right answer to each script.
REFERENCE = """
import { readFileSync } from 'node:fs';
const [folder, ...files] = process.argv.slice(1);
const results = (await import(`${folder}/tools.mjs`)).cannedResults();
const AsyncFunction = (async () => {}).constructor;
const answers = files.map(file => new AsyncFunction('callTool', readFileSync(file, 'utf8'))(async name => results[name]));
console.log(JSON.stringify([results, await Promise.all(answers)]));
"""
serial = itertools.count()


async def mean_micros(run, code, expected, seconds):
    """Each script starts with a different statement, so that no cache keyed on the source can answer it."""
    for budget in (seconds / 2, seconds):
        elapsed, runs = 0.0, 0
        while elapsed < budget:
            start = time.perf_counter()
            value = await run(f"{next(serial)};\n{code}")
            elapsed += time.perf_counter() - start
            runs += 1
            if value != expected:
                raise ValueError(f"{run.__name__} gave a wrong answer")
    return 1e6 * elapsed / runs


async def compare(files, results, answers, seconds):
    async def call_tool(name, *_):
        return results[name]

    def tool(name):
        async def answer(*_args, **_named):
            return results[name]

        return answer

    sandbox = Sandbox({name: tool(name) for name in results}, level="permissive")

    async def fuelcell(code):
        return (await sandbox.run(code)).value

    async def quickjs_rs(code):
        with Runtime(memory_limit=128 << 20) as runtime, runtime.new_context() as context:
            context.register("callTool", call_tool)
            return json.loads(await context.eval_async(f"JSON.stringify(await (async () => {{{code}\n}})())"))

    async def monty(code):
        async with pool.checkout() as session:
            return await session.feed_run(code, external_lookup={"call_tool": call_tool})

    print("| Workload | quickjs-rs | Monty | fuelcell | Lead |\n|---|--:|--:|--:|--:|")
    async with AsyncMonty() as pool:
        for file, expected in zip(files, answers, strict=True):
            code = file.read_text()
            runners = [(quickjs_rs, code), (monty, MONTY.get(file.stem)), (fuelcell, code)]
            *rivals, ours = [text and await mean_micros(run, text, expected, seconds) for run, text in runners]
            cells = [f"{micros:,.0f}" if micros else "" for micros in (*rivals, ours)]
            print(f"| `{file.stem}` | {' | '.join(cells)} | {min(filter(None, rivals)) / ours:.2f} |", flush=True)
    os._exit(0)  # Monty's threads can abort an interpreter that is shutting down.


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--workloads", type=Path, default=Path(__file__).with_name("workloads"))
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    folder = options.workloads.resolve()
    files = [file for file in sorted(folder.glob("*.js")) if not options.names or file.stem in options.names]
    reference = subprocess.check_output(["node", "--input-type=module", "-e", REFERENCE, folder, *files])
    asyncio.run(compare(files, *json.loads(reference), options.seconds))


main()
