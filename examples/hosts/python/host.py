"""Runs scripts in fuelcell's guest, under wasmtime. It expects guest.wasm beside this file."""

import asyncio
import json
import logging
import math
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from wasmtime import Config, Engine, Store, WasmtimeError
from wasmtime.component import Component, Linker, Variant

Tools = Mapping[str, Callable[[Any], Awaitable[Any]]]

logger = logging.getLogger(__name__)

FAILURE_CODES = {
    "syntax": "SYNTAX_ERROR",
    "script": "SCRIPT_ERROR",
    "tool": "TOOL_ERROR",
    "invalid-value": "INVALID_VALUE",
    "setup": "INTERNAL_ERROR",
    "time-zone": "INVALID_REQUEST",
}
HALT_CODES = {
    "iterations": "ITERATION_LIMIT",
    "value-size": "VALUE_LIMIT",
    "value-depth": "VALUE_LIMIT",
    "memory": "MEMORY_LIMIT",
    "refused": "INTERNAL_ERROR",
}


@dataclass(frozen=True)
class Limits:
    """The defaults are those of fuelcell's standard level."""

    timeout_ms: int = 30_000
    max_fuel: int = 40_000_000_000
    max_memory_bytes: int = 128 << 20
    max_iterations: int = 50_000_000
    max_tool_calls: int = 100
    max_console_calls: int = 100_000
    max_console_output_bytes: int = 16 << 20
    max_value_bytes: int = 16 << 20
    max_total_value_bytes: int = 64 << 20


STANDARD = Limits()


class ToolError(Exception):
    """A failure whose message the script may read. Any other shows as "tool failed"."""


async def run(
    script: str,
    tools: Tools,
    limits: Limits = STANDARD,
    prefix: str | None = None,
    state: Mapping[str, object] | None = None,
    time_zone: str | None = None,
) -> dict[str, Any]:
    """Runs an async function body in a fresh instance, and gives a report as fuelcell does.

    Give `prefix` with the output of `fuelcell transform --no-wrap-in-main`.
    The event loop is blocked while the script computes, for as long as its fuel lasts.
    """
    execution = Execution(tools, limits, state or {})
    await execution.drive(script, prefix, time_zone)
    return execution.report()


@cache
def compiled_guest() -> tuple[Engine, Component]:
    config = Config()
    config.consume_fuel = True
    config.max_wasm_stack = 2 << 20
    engine = Engine(config)
    return engine, Component(engine, Path(__file__).with_name("guest.wasm").read_bytes())


class Execution:
    """One run. Times are in milliseconds."""

    def __init__(self, tools: Tools, limits: Limits, state: Mapping[str, object]) -> None:
        self.tools, self.limits = tools, limits
        self.state = {key: json.dumps(value, allow_nan=False) for key, value in state.items()}
        self.has_stored = False
        self.used: Counter[str] = Counter()
        self.console: list[dict[str, str]] = []
        self.requests: list[tuple[int, str, str]] = []
        self.flight: dict[int, asyncio.Task[Variant]] = {}
        self.timer: Any = None
        self.has_returned = False
        self.value: object = None
        self.error: dict[str, str] | None = None

        self.engine, self.component = compiled_guest()
        self.origin = time.monotonic() * 1000
        self.deadline = self.origin + limits.timeout_ms

    async def drive(self, body: str, prefix: str | None, time_zone: str | None) -> None:
        with Store(self.engine) as self.store:
            try:
                self.start(body, prefix, time_zone)
                await self.feed()
                self.step("finish")
                if not self.has_returned:
                    self.fail("DEADLOCK", "the script waits for a promise that nothing will settle")
                if self.flight:
                    await asyncio.wait(self.flight.values(), timeout=self.time_left() / 1000)
            finally:
                for call in self.flight.values():
                    call.cancel()

    def start(self, body: str, prefix: str | None, time_zone: str | None) -> None:
        limits = self.limits
        self.store.set_fuel(limits.max_fuel)
        self.store.set_limits(memory_size=limits.max_memory_bytes)
        with Linker(self.engine) as linker:
            with linker.root() as imports:
                imports.add_func("call-tool", self.on_call_tool)
                imports.add_func("find-tool", self.on_find_tool)
                imports.add_func("list-tools", self.on_list_tools)
                imports.add_func("load", lambda _store, key: self.state.get(key))
                imports.add_func("store", self.on_store)
                imports.add_func("console", self.on_console)
                imports.add_func("halt", self.on_halt)
            self.guest = linker.instantiate(self.store, self.component)
        script = {
            "body": body,
            "prefix": prefix,
            "prelude": None,
            "globals": None,
            "seed": (secrets.randbits(64), secrets.randbits(64)),
            "start-time": time.time_ns() // 1_000_000,
            "time-zone": time_zone,
            "max-iterations": limits.max_iterations,
            "max-value-bytes": limits.max_value_bytes,
            "max-console-bytes": limits.max_console_output_bytes,
            "max-memory-bytes": limits.max_memory_bytes,
        }
        self.step("start", SimpleNamespace(**script))

    async def feed(self) -> None:
        """Gives the guest one reply or timer at a time, until none is left."""
        now = 0
        while not self.error and (self.requests or self.flight or self.timer):
            if self.time_left() == 0:
                if not self.has_returned:
                    self.fail("TIMEOUT", "the script went over timeout_ms")
                return
            # Leftover timers run the clock forward, and a call that they make waits for its time.
            if now <= self.clock():
                for call_id, name, args in self.requests:
                    self.flight[call_id] = asyncio.create_task(self.answer(name, args))
                self.requests.clear()
            due = self.timer.due if self.timer else math.inf
            if self.has_returned and not self.requests and not self.flight:
                if getattr(self.timer, "set-at") > self.limits.timeout_ms:
                    return
                due = 0

            await self.wait(min(due, now if self.requests else math.inf))
            if done := [call_id for call_id, call in self.flight.items() if call.done()]:
                now = max(now, self.clock())
                self.settle(done[0], self.flight.pop(done[0]).result(), now)
            elif due <= self.clock():
                now = max(now, self.timer.due)
                self.step("fire-timer")

    async def wait(self, until: float) -> None:
        """Returns at a reply, when the script's clock reads `until`, or at the deadline."""
        seconds = min(until - self.clock(), self.time_left()) / 1000
        if self.flight:
            calls = self.flight.values()
            await asyncio.wait(calls, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        else:
            await asyncio.sleep(seconds)

    async def answer(self, name: str, args: str) -> Variant:
        if name not in self.tools:
            return Variant("err", f"no tool is named `{name}`")
        try:
            result = await self.tools[name](json.loads(args))
            return Variant("ok", json.dumps(result, allow_nan=False, separators=(",", ":")))
        except ToolError as error:
            return Variant("err", str(error))
        except Exception:
            logger.exception("the tool %s failed", name)
            return Variant("err", "tool failed")

    def settle(self, call_id: int, reply: Variant, now: int) -> None:
        if self.charge_value(str(reply.payload)):
            self.step("settle", call_id, reply, now)

    def step(self, export: str, *args: object) -> None:
        """Runs the guest until it has no job left. After a failure it does nothing."""
        if self.error:
            return
        function = self.guest.get_func(self.store, export)
        assert function, "guest.wasm is not fuelcell's guest"
        began = time.monotonic()
        try:
            progress = function(self.store, *args)
        except WasmtimeError:
            if self.store.get_fuel() == 0:
                self.fail("FUEL_LIMIT", "the script went over max_fuel")
            self.fail("SCRIPT_ERROR", "the guest trapped, as it does if recursion goes too deep")
            return
        # The script's clock leaves computing out, so that a timer set after it gets its delay.
        self.origin += (time.monotonic() - began) * 1000
        self.timer = getattr(progress, "next-timer")
        match progress.outcome:
            case str(value):
                self.take_value(value)
            case failure if failure:
                self.fail(FAILURE_CODES[failure.cause], failure.message)

    def take_value(self, text: str) -> None:
        self.has_returned = self.charge_value(text)
        self.value = self.parse(text)

    def parse(self, text: str) -> object:
        try:
            return json.loads(text)
        except ValueError:
            self.fail("VALUE_LIMIT", "an integer has more digits than Python reads")
            return None

    def on_call_tool(self, _store: object, call_id: int, name: str, args: str) -> bool:
        if self.charge("max_tool_calls", 1, "TOOL_CALL_LIMIT") and self.charge_value(args):
            self.requests.append((call_id, name, args))
        return not self.error

    def on_find_tool(self, _store: object, namespace: str | None, key: str) -> SimpleNamespace:
        name = key if namespace is None else f"{namespace}:{key}"
        has_members = namespace is None and bool(self.on_list_tools(_store, key))
        tool = name if name in self.tools else None
        return SimpleNamespace(tool=tool, namespace=key if has_members else None)

    def on_list_tools(self, _store: object, namespace: str | None) -> list[str]:
        paths = [name.split(":", 1) for name in self.tools]
        if namespace is None:
            return sorted({path[0] for path in paths})
        return sorted(path[1] for path in paths if path[:-1] == [namespace])

    def on_store(self, _store: object, key: str, value: str | None) -> bool:
        self.has_stored = True
        if value is None:
            self.state.pop(key, None)
        elif self.charge_value(key + value):
            self.state[key] = value
        return not self.error

    def on_console(self, _store: object, level: str, text: str) -> bool:
        self.charge("max_console_calls", 1, "CONSOLE_LIMIT")
        if self.charge("max_console_output_bytes", len(text.encode()), "CONSOLE_LIMIT"):
            self.console.append({"level": level, "text": text})
        return not self.error

    def on_halt(self, _store: object, limit: str, _at: object, _iterations: int) -> None:
        self.fail(HALT_CODES[limit], f"the script reached the {limit} limit")

    def charge(self, limit: str, amount: int, code: str) -> bool:
        """Says whether the run may go on."""
        if self.used[limit] + amount > getattr(self.limits, limit):
            self.fail(code, f"the script went over {limit}")
        else:
            self.used[limit] += amount
        return not self.error

    def charge_value(self, text: str) -> bool:
        size = len(text.encode())
        if size > self.limits.max_value_bytes:
            self.fail("VALUE_LIMIT", "a value is too large")
        return self.charge("max_total_value_bytes", size, "VALUE_LIMIT")

    def fail(self, code: str, message: str) -> None:
        """The first failure is the one that is reported."""
        self.error = self.error or {"code": code, "message": message}

    def clock(self) -> int:
        return int(time.monotonic() * 1000 - self.origin)

    def time_left(self) -> float:
        return max(0, self.deadline - time.monotonic() * 1000)

    def report(self) -> dict[str, Any]:
        results = {"value": self.value}
        if self.has_stored:
            results["state"] = {key: self.parse(text) for key, text in self.state.items()}
        verdict = {"error": self.error} if self.error else results
        stats = {"toolCallCount": self.used["max_tool_calls"]}
        return {"success": not self.error, **verdict, "console": self.console, "stats": stats}
