"""Loops, threads, signals, forks and exits."""

import asyncio
import gc
import os
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvloop

from fuelcell import Call, Sandbox
from fuelcell._bridge.loop import LoopPort

SPIN = "for (let i = 0; i >= 0; i = (i + 1) % 9);"
ENDLESS = {"max_iterations": 1e15, "max_fuel": 1e15, "timeout_ms": 600_000}
BUSY = "let n = 0; for (let i = 0; i < 900000; i++) n += i % 3; [await tools.wait(n), await tools.block(1)]"


async def wait(value):
    return await asyncio.sleep(0.001, value)


def block(value):
    return value


class Hang:
    """An async tool that never ends, and takes a turn of the loop to clean up."""

    def __init__(self):
        self.began, self.has_cleaned_up = asyncio.Event(), False

    async def __call__(self):
        try:
            self.began.set()
            await asyncio.Future()
        finally:
            await asyncio.sleep(0)
            self.has_cleaned_up = True


async def test_cancelling_the_task_ends_the_run_and_its_tools():
    hang, lines, began, saw_it = Hang(), [], threading.Event(), threading.Event()

    def poll(call: Call):
        began.set()
        while not call.is_cancelled:
            saw_it.wait(0.001)
        saw_it.set()

    sandbox = Sandbox({"hang": hang, "poll": poll})
    code = "await Promise.all([tools.hang(), tools.poll()])"
    task = asyncio.create_task(sandbox.run(code, journal_store=lambda _id, _index, new: lines.extend(new)))
    await asyncio.gather(hang.began.wait(), asyncio.to_thread(began.wait))
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert hang.has_cleaned_up
    assert saw_it.wait(20)
    assert (await sandbox.replay(lines)).error.code == "CANCELLED"


async def test_a_timeout_cancels_its_tool(run):
    hang = Hang()
    report = await run(Sandbox({"hang": hang}, limits={"call_timeout_ms": 500}), "await tools.hang()")
    assert (report.calls[0].outcome, hang.has_cleaned_up) == ("unknown", True)


@pytest.mark.parametrize("code", [SPIN, "while (await tools.quick());"])
async def test_the_loop_turns_while_a_script_never_waits(code):
    async def quick():
        return True

    task = asyncio.create_task(Sandbox([quick], limits={**ENDLESS, "max_tool_calls": 1e9}).run(code))
    for _ in range(5):
        await asyncio.sleep(0.001)
    assert task.cancel()
    await asyncio.wait([task])


async def test_the_loop_turns_between_runs_that_never_wait():
    sandbox, turned = Sandbox(), asyncio.Event()
    asyncio.get_running_loop().call_soon(turned.set)
    for _ in range(10_000):
        await sandbox.run("1")
        if turned.is_set():
            return
    pytest.fail("the loop never got a turn")


@pytest.mark.parametrize("kind", ["asyncio", "uvloop", "relayed"])
def test_each_kind_of_loop_is_woken_and_then_let_go(kind, monkeypatch):
    if kind == "relayed":
        monkeypatch.setattr(LoopPort, "_watch_bridge", LoopPort._relay_bridge)

    async def main():
        assert (await Sandbox([wait, block]).run(BUSY)).value == [900_000, 1]
        return weakref.ref(LoopPort.current())

    port = (uvloop.run if kind == "uvloop" else asyncio.run)(main())
    for thread in threading.enumerate():
        if thread.name == "fuelcell-relay":
            thread.join()
    gc.collect()
    assert port() is None


def test_threads_share_a_sandbox():
    sandbox = Sandbox([wait, block])

    def work(n):
        code = f"await tools.wait({n}) + await tools.block({n})"
        return (sandbox.run_sync(code) if n % 2 else asyncio.run(sandbox.run(code))).value

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(work, range(100))) == list(range(0, 200, 2))


def test_a_tool_may_block_on_a_run_of_its_own():
    async def descend(depth):
        return depth and 1 + sandbox.run_sync(f"await tools.descend({depth - 1})").value

    sandbox = Sandbox([descend])
    assert sandbox.run_sync("await tools.descend(3)").value == 3


async def test_a_finished_run_keeps_nothing_alive(run):
    class Tenant:
        pass

    tenant = Tenant()
    gone = weakref.ref(tenant)
    assert (await run(Sandbox([wait]), "await tools.wait(1)", context=tenant)).success
    del tenant
    await asyncio.sleep(0.05)
    gc.collect()
    assert gone() is None


async def test_a_thousand_runs_wait_at_once():
    waiting, everyone = [], asyncio.Event()

    async def meet(n):
        waiting.append(n)
        if len(waiting) == 1000:
            everyone.set()
        await everyone.wait()
        return n

    sandbox = Sandbox([meet], limits=ENDLESS)
    reports = await asyncio.gather(*(sandbox.run(f"await tools.meet({n})") for n in range(1000)))
    assert [report.value for report in reports] == list(range(1000))


def test_a_first_result_needs_neither_asyncio_nor_pydantic(python):
    program = """
        import sys
        from fuelcell import Sandbox
        def add(a: int, b: int = 1) -> int:
            return a + b
        print(Sandbox({"double": lambda n: 2 * n, "add": add}).run_sync("await tools.double(await tools.add(1))").value)
        print({"asyncio", "pydantic", "logging"} & set(sys.modules))
    """
    assert python(program) == "4\nset()"


@pytest.mark.parametrize("call", ["sandbox.run_sync(code)", "asyncio.run(sandbox.run(code))"])
@pytest.mark.parametrize("then", ["await hanging", SPIN])
def test_ctrl_c_stops_the_run_and_its_tools(python, call, then):
    program = f"""
        import asyncio, os, signal, threading
        from fuelcell import Sandbox

        async def hang():
            try:
                threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
                await asyncio.Future()
            finally:
                print("cleaned up")

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sandbox = Sandbox({{"hang": hang, "quick": lambda: 1}}, limits={ENDLESS})
        code = "const hanging = tools.hang(); await tools.quick(); {then}"
        try:
            {call}
        except KeyboardInterrupt:
            print(sandbox.run_sync("'interrupted'").value)
    """
    assert python(program) == "cleaned up\ninterrupted"


def test_ctrl_c_stops_the_command():
    command = ["env", "--default-signal=INT", sys.executable, "-m", "fuelcell", "batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as batch:
        os.write(batch.stdin.fileno(), b'{"code": "6 * 7"}\n')
        assert b'"value":42' in batch.stdout.readline()
        batch.send_signal(signal.SIGINT)
        assert batch.wait(20) != 0


def test_the_interpreter_exits_with_runs_in_flight(python):
    program = f"""
        import asyncio, threading, time
        from fuelcell import Sandbox

        began = threading.Semaphore(0)
        def block():
            began.release()
            time.sleep(600)
        async def hang():
            began.release()
            await asyncio.Future()

        sandbox = Sandbox({{"block": block, "hang": hang, "begin": lambda: began.release()}}, limits={ENDLESS})
        scripts = ["await tools.block()", "await tools.hang()", "await tools.begin(); {SPIN}"]
        for code in scripts:
            threading.Thread(target=sandbox.run_sync, args=[code], daemon=True).start()
            threading.Thread(target=asyncio.run, args=[sandbox.run(code)], daemon=True).start()

        async def main():
            tasks = [asyncio.create_task(sandbox.run(code)) for code in scripts]
            live = [await sandbox.start(code) for code in scripts]
            for _ in range(12):
                await asyncio.to_thread(began.acquire)
            print("leaving")
        asyncio.run(main())
    """
    assert python(program) == "leaving"


def test_a_forked_child_uses_its_parents_sandbox(python):
    program = f"""
        import asyncio, multiprocessing, threading, warnings
        from fuelcell import Sandbox

        warnings.simplefilter("ignore", DeprecationWarning)
        async def wait(value):
            return await asyncio.sleep(0.01, value)
        began, release = threading.Event(), threading.Event()
        sandbox = Sandbox({{"wait": wait, "block": lambda it: it, "hold": lambda: began.set() or release.wait()}})

        async def many():
            # There are more runs than pooled slots, and each would see what an earlier one left in its slot.
            code = "const seen = globalThis.mark; globalThis.mark = 1; await new Promise(go => setTimeout(go, 5)); seen"
            return {{it.value for _ in range(2) for it in await asyncio.gather(*(sandbox.run(code) for _ in range(70)))}}

        def work():
            print(sandbox.run_sync({BUSY!r}).value, asyncio.run(many()), flush=True)

        async def main():
            await asyncio.to_thread(work)
            held = asyncio.create_task(sandbox.run("await tools.hold()"))
            await asyncio.to_thread(began.wait)
            child = multiprocessing.get_context("fork").Process(target=work)
            child.start()
            child.join()
            release.set()
            print(child.exitcode, (await held).value)
        asyncio.run(main())
    """
    assert python(program).splitlines() == ["[900000, 1] {None}"] * 2 + ["0 True"]


def test_a_fork_amid_other_threads_runs_leaves_the_child_no_lock(python):
    program = """
        import os, signal, threading, warnings
        from fuelcell import Sandbox

        warnings.simplefilter("ignore", DeprecationWarning)
        sandbox = Sandbox()
        def churn():
            while True:
                sandbox.run_sync("1")
        for _ in range(3):
            threading.Thread(target=churn, daemon=True).start()

        def fork():
            if child := os.fork():
                return os.waitpid(child, 0)[1]
            signal.alarm(30)
            os._exit(sandbox.run_sync("0").value)
        print({fork() for _ in range(100)})
    """
    assert python(program) == "{0}"


def test_exit_stops_the_servers_of_a_sandbox_that_was_not_closed(python, tmp_path):
    program = """
        import os, sys
        from fuelcell import Sandbox

        stubborn = ["-c", 'echo $$ >pid; "$0" -m fuelcell mcp; exec sleep 100', sys.executable]
        server = {"command": "sh", "args": stubborn, "env": {"PYTHONPATH": os.pathsep.join(sys.path)}}
        sandbox = Sandbox(mcp={"mcpServers": {"inner": server}})
        print(sandbox.search_sync()[0].name)
    """
    assert python(program).startswith("inner:")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
