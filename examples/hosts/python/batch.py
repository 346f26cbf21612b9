#!/usr/bin/env python3
"""Answers the lines of `fuelcell batch`, so that tests/corpus/check can test this host."""

import asyncio
import json
import re
import sys
from functools import partial
from typing import Any

from host import Limits, ToolError, run


async def canned(replies: list[dict[str, Any]], args: object) -> object:
    reply = next(reply for reply in replies if reply.get("args", args) == args)
    if "delayMs" in reply:
        await asyncio.sleep(reply["delayMs"] / 1000)
    if "error" in reply:
        raise ToolError(reply["error"])
    return reply.get("result")


for request in map(json.loads, sys.stdin.buffer):
    tools = {name: partial(canned, replies) for name, replies in request.get("tools", {}).items()}
    limits = request.get("limits", {})
    limits = Limits(**{re.sub("([A-Z])", r"_\1", name).lower(): limits[name] for name in limits})
    state, zone = request.get("state"), request.get("timeZone")
    report = asyncio.run(run(request["code"], tools, limits, state=state, time_zone=zone))
    print(json.dumps({"id": request["id"], **report}))
