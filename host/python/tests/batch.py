#!/usr/bin/env python3
"""Plays `fuelcell batch` through the package, for tests/corpus/check. Canned tools become async functions."""

import asyncio
import json
import re
import sys

from fuelcell import Sandbox, Tool, ToolError


def snake(options):
    return {re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name): it for name, it in options.items()}


def canned(replies):
    async def answer(call):
        for reply in replies:
            if reply.get("args", call.args) == call.args:
                await asyncio.sleep(reply.get("delayMs", 0) / 1000)
                if "error" in reply:
                    raise ToolError(reply["error"])
                return reply.get("result")
        raise ToolError(f"`{call.tool}` has no canned reply for {call.args_json}")

    return Tool(answer, raw=True)


async def main():
    sandbox, turns = Sandbox(), asyncio.Semaphore(2)

    async def run(id, code, tools=None, limits=None, **options):
        tools = tools and {name: canned(replies) for name, replies in tools.items()}
        async with turns:
            report = await sandbox.run(code, tools=tools, limits=snake(limits or {}), **options)
        print(json.dumps({"id": id, **report.to_dict()}))

    await asyncio.gather(*(run(**snake(json.loads(line))) for line in sys.stdin.buffer))


asyncio.run(main())
