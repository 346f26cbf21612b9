import asyncio
import functools
import math
import threading
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from fuelcell import Call, Deferred, Sandbox, Tool, ToolError

CAUGHT = "try {{ return await {} }} catch (error) {{ return error.message }}"


async def add(a: int, b: int = 10) -> int:
    """Adds two numbers."""
    return a + b


def untyped_add(a, b=10):
    return a + b


@pytest.mark.parametrize("function", [add, untyped_add, lambda a, b=10: add(a, b)])
async def test_each_form_of_arguments_fits(run, function):
    code = "[await tools.math.add({ b: 2, a: 1 }), await callTool('math:add', 3, 4), await tools.math.add(5)]"
    report = await run(Sandbox({"math:add": function}), code)
    assert (report.value, report.warnings) == ([3, 7, 15], [])


async def test_one_parameter_takes_a_list_whole():
    def total(numbers: list[int]):
        return sum(numbers)

    def largest(*numbers: int):
        return max(numbers, default=None)

    code = "[await tools.total([1, 2]), await tools.total({ numbers: [3] }), await callTool('largest', 4, 5), await tools.largest(6), await tools.largest()]"
    assert (await Sandbox([total, largest]).run(code)).value == [3, 3, 5, 6, None]


class Line(BaseModel):
    sku: str
    price: Decimal


async def test_a_function_with_no_named_parameter_takes_an_object_whole():
    def price(line: Line, /):
        return line.price

    def pair(a: int, b: str, /):
        return b * a

    sandbox = Sandbox({"price": price, "pair": pair, "all": lambda *given: given})
    code = "[await tools.price({ sku: 'a', price: 2 }), await tools.pair([2, 'x']), await tools.all({ a: 1 }), await tools.all()]"
    assert (await sandbox.run(code)).value == ["2", "xx", [{"a": 1}], []]
    assert "tools.pair(args: [number, string])" in (await sandbox.search("pair"))[0].declaration
    assert "tools.price(args: Price_Line)" in (await sandbox.search("price"))[0].declaration


async def test_a_default_need_not_be_json():
    def is_unbounded(most: float = math.inf):
        return most == math.inf

    assert (await Sandbox([is_unbounded]).run("await tools.is_unbounded()")).value is True


async def test_arguments_become_their_types():
    def order(lines: list[Line], day: date, receipt: bytes, id: int):
        assert (lines, day) == ([Line(sku="a", price=Decimal("0.1"))], date(2026, 2, 3))
        return [receipt == b"\xff\xfe", id]

    code = "await tools.order({ lines: [{ sku: 'a', price: 0.1 }], day: '2026-02-03', receipt: '//4=', id: 2n ** 70n })"
    assert (await Sandbox([order]).run(code)).value == [True, 2**70]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (add, "{ a: 1, b: 'x'.trim() }", "b"),
        (add, "1, 'x'", "args[1]: Input should be a valid integer"),
        (add, "1, 2, 3", "args[2]: Unexpected positional argument"),
        (add, "JSON.parse('{}')", "a"),
        (untyped_add, "1, 2, 3", "too many positional arguments"),
    ],
)
async def test_arguments_that_do_not_fit_reject_the_call(function, arguments, message):
    report = await Sandbox({"add": function}).run(f"await callTool('add', {arguments})")
    assert report.error.code == "TOOL_ERROR"
    assert message in report.error.message


async def test_scalars_are_declared_and_validated_as_pydantic_does_it():
    def quick(n: int, x: float = 0.5, *, text: str = "a", flag: bool = False) -> str:
        return repr([n, x, text, flag])

    def thorough(n: Annotated[int, []], x: float = 0.5, *, text: str = "a", flag: bool = False) -> Annotated[str, []]:
        return repr([n, x, text, flag])

    given = "[1, true, 1.5, '7', 2n ** 70n, null, [1, 2], [1, 2.5, 3], {}, { n: 1, flag: 1 }, { n: 1, text: 'b' }]"
    code = f"await Promise.all({given}.map(it => tools.f(it).catch(error => error.message)))"
    ours, pydantics = Sandbox({"f": quick}), Sandbox({"f": thorough})
    assert await ours.search() == await pydantics.search()
    results = (await ours.run(code)).value
    assert results == (await pydantics.run(code)).value
    assert results[6] == "[1, 2.0, 'a', False]"


async def test_a_misspelt_argument_is_refused_before_anything_runs():
    def log(max_count: int = 5):
        return max_count

    report = await Sandbox([log]).run("await tools.log({ maxCount: 1 })")
    assert (report.error.code, report.calls) == ("VALIDATION_ERROR", [])
    assert "max_count" in report.error.message


def test_hints_and_the_docstring_give_the_declaration():
    @dataclass
    class Hit:
        title: str

    def find(call: Call, query: str, kind: Literal["a", "b"], top: Annotated[int, Field(ge=1)] = 5) -> list[Hit]:
        """Finds pages.

        Args:
            query: Words to look for.
        """

    [found] = Sandbox([add, find]).search_sync("pages")
    assert found.declaration.splitlines() == [
        "/** Finds pages. */",
        (
            'tools.find(args: { /** Words to look for. */ query: string; kind: "a" | "b"; '
            "/** @default 5 @minimum 1 */ top?: number }): Promise<Find_Hit[]>;"
        ),
        "type Find_Hit = { title: string };",
    ]


async def test_a_tool_gets_its_call_and_no_script_can_forge_it(run):
    def first(call: Call, x):
        return [call.context, call.id, x]

    async def last(x: int, *, call: Call, **rest: int):
        return [call.context, call.key, x]

    code = "[await tools.first(1), await tools.first({ x: 2 }), await tools.last({ x: 3, call: 0 })]"
    report = await run(Sandbox([first, last]), code, context="acme")
    assert report.value == [["acme", 0, 1], ["acme", 1, 2], ["acme", f"{report.run_id}-2", 3]]


async def test_what_a_partial_binds_is_not_the_scripts_to_choose():
    def whoami(user: str, **rest: str):
        return user

    sandbox = Sandbox({"whoami": functools.partial(whoami, user="ann")})
    assert (await sandbox.run("await tools.whoami({ user: 'root' })")).value == "ann"
    assert "user" not in (await sandbox.search())[0].declaration


async def test_a_fallback_takes_every_other_name_and_a_run_brings_its_own_tools(run):
    sandbox = Sandbox([add], fallback=lambda call: [call.tool, call.args])
    code = "[await tools.add(1), await tools.any.thing({ n: 1 }), await tools.own()]"
    assert (await run(sandbox, code, tools={"own": lambda: "mine"})).value == [11, ["any:thing", {"n": 1}], "mine"]


class Busy(ToolError):
    def __init__(self, advice):
        self.advice = advice


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("error", "message", "outcome"),
    [
        (Busy("try later"), "try later", "error"),
        (ToolError("no such order \udc80"), "no such order \\udc80", "error"),
        (ToolError("the line broke", unknown=True), "the line broke", "unknown"),
        (KeyError("password"), "tool failed", "error"),
        (SystemExit(2), "tool failed", "error"),
    ],
)
async def test_only_a_tool_error_reaches_the_script(run, caplog, is_async, error, message, outcome):
    def fail():
        raise error

    async def fail_later():
        fail()

    report = await run(Sandbox({"fail": fail_later if is_async else fail}), CAUGHT.format("tools.fail()"))
    assert (report.value, report.calls[0].outcome) == (message, outcome)
    assert [record.exc_info[1] for record in caplog.records] == ([] if isinstance(error, ToolError) else [error])


@pytest.mark.parametrize(("data", "seen"), [({"wait": Decimal(7)}, {"wait": "7"}), ({"wait": math.nan}, None)])
async def test_a_tool_error_carries_data_if_that_can_cross(data, seen):
    def send():
        raise ToolError("busy", data)

    report = await Sandbox([send]).run("await tools.send().catch(error => [error.message, error.data])")
    assert report.value == ["busy", seen]


async def test_a_tool_that_is_cancelled_by_itself_leaves_the_run_going(run):
    async def quit():
        raise asyncio.CancelledError

    report = await run(Sandbox([quit]), CAUGHT.format("tools.quit()"))
    assert (report.value, report.calls[0].outcome) == ("the tool was cancelled", "unknown")


async def test_a_deferred_call_waits_for_its_answer():
    def later():
        raise Deferred

    sandbox = Sandbox([later, Tool(name="elsewhere")])
    paused = await sandbox.run("await Promise.all([tools.later(), tools.elsewhere().catch(it => it.message)])")
    assert [call.reason for call in paused.pending] == ["deferred", "deferred"]
    assert (await sandbox.resume(paused.journal, answer={0: None}, fail={1: "no"})).value == [None, "no"]


async def test_each_call_has_a_copy_of_the_callers_context_variables(run):
    user = ContextVar("user")

    def swap():
        return user.set("changed").old_value

    async def swap_later():
        await asyncio.sleep(0)
        return swap()

    sandbox = Sandbox([swap, swap_later])

    async def as_user(name):
        user.set(name)
        report = await run(sandbox, "[await tools.swap(), await tools.swap_later(), await tools.swap_later()]")
        return {*report.value, user.get()}

    assert await asyncio.gather(as_user("ann"), as_user("bo")) == [{"ann"}, {"bo"}]


async def test_an_async_tool_is_a_task_of_its_own_on_the_callers_loop():
    loop, caller = asyncio.get_running_loop(), asyncio.current_task()

    async def look():
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.Event().wait(), 0.001)
        return asyncio.get_running_loop() is loop and asyncio.current_task() is not caller

    assert (await Sandbox([look]).run("await tools.look()")).value is True


async def test_sync_tools_run_side_by_side(run):
    barrier = threading.Barrier(16, timeout=20)
    report = await run(
        Sandbox({"meet": lambda: barrier.wait()}), "await Promise.all(Array.from({ length: 16 }, () => tools.meet()))"
    )
    assert sorted(report.value) == list(range(16))


def test_faulty_tools_are_named():
    def takes_a_lock(lock: threading.Barrier):
        pass

    with pytest.raises(TypeError, match=r"cannot supply the parameters of .*takes_a_lock"):
        Sandbox([takes_a_lock])
    with pytest.raises(ValueError, match="two tools are named 'add'"):
        Sandbox([add, Tool(untyped_add, name="add")])
    with pytest.raises(ValueError, match="has no name"):
        Sandbox([lambda: 1])
    with pytest.raises(TypeError, match="is a `fallback`"):
        Sandbox(add)
    with pytest.raises(TypeError, match="5 is not a function"):
        Sandbox({"five": 5})
