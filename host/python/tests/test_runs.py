"""Settings, policy, journals, live runs and agents. What each means is tested in the library."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

import fuelcell
from fuelcell import Agent, Deny, HeldEvent, Sandbox, Tool

REPOSITORY = Path(__file__).parents[3]
MAIL = "[await tools.count(), await tools.mail.send('Ann').catch(it => it.message)]"


@pytest.fixture
def made():
    return []


@pytest.fixture
def sandbox(made):
    tools = {"count": lambda: made.append("count") or 2, "mail:send": lambda to: made.append(to) or f"sent to {to}"}
    return Sandbox(tools, ask=["mail:*"])


async def test_a_failure_is_a_report(run):
    report = await run(Sandbox(limits={"max_iterations": 1e3}), "console.warn('hi');\nfor (let i = 0; i >= 0; i++);")
    assert (report.success, report.value, report.error.code) == (False, None, "ITERATION_LIMIT")
    assert (report.error.limit.name, report.error.limit.cap) == ("maxIterations", 1000)
    assert [(line.level, line.text) for line in report.console] == [("warn", "hi")]


async def test_a_run_adds_to_the_sandboxs_settings(run):
    sandbox = Sandbox(globals={"snake_case": 1}, prelude="const twice = n => 2 * n", time_zone="Asia/Tokyo")
    code = "store('n', twice(load('n') + snake_case + own)); [new Date(0).getHours(), Math.random()]"
    first, second = [await run(sandbox, code, globals={"own": 2}, state={"n": 3}, seed=5) for _ in range(2)]
    assert (first.value[0], first.state, first.value) == (9, {"n": 12}, second.value)
    assert (await run(sandbox, "while (false);", level="strict")).error.code == "VALIDATION_ERROR"


def test_a_faulty_option_is_named():
    with pytest.raises(TypeError, match="no option 'alow'; did you mean 'allow'"):
        Sandbox(alow=["a"])
    with pytest.raises(TypeError, match="no limit 'timeoutMs'; did you mean 'timeout_ms'"):
        Sandbox().run_sync("1", limits={"timeoutMs": 5})
    with pytest.raises(TypeError, match="no option 'approve'"):
        Sandbox().run_sync("1", approve=[0])
    with pytest.raises(ValueError, match="ask: invalid type: string"):
        Sandbox(ask="mail:*")
    with pytest.raises(ValueError, match="Mars"):
        Sandbox(time_zone="Mars")
    with pytest.raises(ValueError, match="journal"):
        Sandbox().resume_sync("no journal")


async def test_the_policy_sees_each_call_with_those_before(run, caplog):
    async def policy(call, history):
        assert [(it.id, it.outcome) for it in history[:1]] == [(0, "ok")][: call.id]
        return ["allow", Deny(f"not for {call.context}"), "deny", True, "ask"][call.args]

    code = "for (const n of [0, 1, 2, 3, 4]) console.log(await tools.echo(n).catch(it => it.message))"
    report = await run(Sandbox({"echo": lambda n: n}, policy=policy), code, context="acme")
    assert [line.text for line in report.console] == ["0", "not for acme", *["the call was denied"] * 2]
    assert [call.id for call in report.pending] == [4]
    assert "and not True" in caplog.text


async def test_a_tool_may_always_ask_and_the_journal_keeps_who_ruled():
    sandbox = Sandbox({"pay": Tool(lambda: "paid", ask=True)})
    done = await sandbox.resume((await sandbox.run("await tools.pay()")).journal, approve=[0], by="Bo")
    assert (done.value, '"by":"Bo"' in done.journal) == ("paid", True)


async def test_a_destructive_tool_needs_consent_unless_it_is_trusted():
    sandbox = Sandbox({"wipe": Tool(lambda: "wiped", destructive=True)}, consent=[])
    paused = await sandbox.run("await tools.wipe()")
    assert (await sandbox.resume(paused.journal, trust=[paused.pending[0].tool])).value == "wiped"


@pytest.mark.parametrize(
    ("rulings", "result", "sent"),
    [
        ({"approve": [1]}, "sent to Ann", ["Ann"]),
        ({"approve_all": True}, "sent to Ann", ["Ann"]),
        ({"rulings": [{"id": 1, "action": "approve", "for_tool": True}]}, "sent to Ann", ["Ann"]),
        ({"deny": {1: "too late"}}, "the call was denied: too late", []),
        ({"answer": {1: {"by": "post"}}}, {"by": "post"}, []),
    ],
)
async def test_a_paused_run_resumes_and_replays(sandbox, made, rulings, result, sent):
    paused = await sandbox.run(MAIL)
    assert [(it.id, it.tool, it.args, it.reason) for it in paused.pending] == [(1, "mail:send", "Ann", "ask")]
    done = sandbox.resume_sync(paused.journal, **rulings)
    assert done.value == (await sandbox.replay(done.journal)).value == [2, result]
    assert made == ["count", *sent]


async def test_the_program_rules_and_listens_while_the_run_lives(run, sandbox):
    events = []
    report = await run(
        sandbox,
        MAIL,
        on_pending=lambda calls: [{"id": call.id, "action": "approve"} for call in calls],
        on_event=events.append,
    )
    assert report.value == [2, "sent to Ann"]
    calls = ["call_started", "call_finished"]
    assert [event.type for event in events] == [*calls, "held", "ruled", *calls, "ended"]
    assert (await run(sandbox, MAIL, on_pending=lambda calls: 1 / 0)).journal


async def test_of_two_resumes_from_one_store_only_one_calls(run, sandbox, made):
    rows = {}

    def append(run_id, index, lines):
        if len(rows.setdefault(run_id, [])) != index:
            raise RuntimeError("another worker has this run")
        rows[run_id] += lines

    paused = await run(sandbox, MAIL, journal_store=append)
    lines = rows[paused.run_id].copy()
    first, second = [await sandbox.resume(lines, approve=[1], journal_store=append) for _ in range(2)]
    assert (first.success, second.error.code, made) == (True, "INTERNAL_ERROR", ["count", "Ann"])


def test_a_journal_file_survives_a_crash(python, tmp_path):
    python(
        """
        import os
        from fuelcell import Sandbox
        Sandbox({"pay": lambda: os._exit(0)}).run_sync("await tools.pay()", journal_file="run.journal")
        """
    )
    sandbox, file = Sandbox({"pay": lambda: "paid again"}), tmp_path / "run.journal"
    assert sandbox.resume_sync(file).pending[0].reason == "in_doubt"
    assert sandbox.resume_sync(file, answer={0: "paid"}).value == sandbox.replay_sync(file).value == "paid"


async def test_a_live_run_takes_rulings_as_its_events_come(sandbox):
    async with await sandbox.start(MAIL) as run:
        async for event in run.events():
            if isinstance(event, HeldEvent):
                with pytest.raises(ValueError, match="7"):
                    await run.rule(approve=[7])
                await run.rule(approve=[event.id], by="Bo")
        report = await run.report()
    assert (report.value, report.run_id) == ([2, "sent to Ann"], run.id)
    ruled, *_, ended = [event async for event in run.events(3)]
    assert (ruled.by, ended.type) == ("Bo", "ended")


async def test_a_live_run_pauses_and_is_cancelled(sandbox):
    run = await sandbox.start(MAIL)
    assert [call.id for call in await run.pending()] == [1]
    async with await sandbox.start_from((await run.pause()).journal) as again:
        assert [call.id for call in await again.pending()] == [1]
    assert (await again.report()).error.code == "CANCELLED"


async def test_an_agent_keeps_state_and_pauses(sandbox):
    agent = Agent(sandbox)
    [definition] = await agent.definitions()
    assert "needs approval" in definition.description
    paused = await agent.call(definition.name, {"code": f"store('mail', {MAIL})"})
    assert "approval" in json.loads(paused.text)
    assert not agent.resume_sync(paused.report.journal, approve=[1]).is_error
    assert agent.state == {"mail": [2, "sent to Ann"]}
    assert agent.call_sync("run_script", '{"code": "store(`n`, 2)"}', state={"m": 1}).state == {"m": 1, "n": 2}
    assert all(agent.call_sync("run_script", faulty).is_error for faulty in ["{", {"code": "'\ud800'"}, "\ud800"])


def test_scripts_are_checked_and_transformed(sandbox):
    for findings in [sandbox.check_sync("await tools.cuont()"), fuelcell.check("await tools.cuont()", {"count": len})]:
        assert (findings.valid, findings.issues[0].code) == (False, "UNKNOWN_TOOL")
    assert "my_tick()" in fuelcell.transform("for (;;);", prefix="my_")
    with pytest.raises(fuelcell.Refused) as refusal:
        fuelcell.transform("(")
    assert refusal.value.issues[0].code == "SYNTAX_ERROR"
    assert "tools" in sandbox.prompt()


async def test_the_command_is_an_mcp_server_that_a_sandbox_can_use(tmp_path):
    arguments = ["-m", "fuelcell", "mcp", "--tools", str(REPOSITORY / "examples/tools.json")]
    server = {
        "command": sys.executable,
        "args": arguments,
        "env": {"PYTHONPATH": str(Path(fuelcell.__file__).parents[1]), "XDG_STATE_HOME": str(tmp_path)},
    }
    async with Sandbox(mcp={"mcpServers": {"inner": server}}, consent=["inner:*"]) as sandbox:
        assert "inner:run_script" in [it.name for it in await sandbox.search()]
        code = "await tools.inner.run_script({ code: `await callTool('math:add', 10, 20)` })"
        reports = await asyncio.gather(sandbox.run(code), asyncio.to_thread(sandbox.run_sync, code))
    assert [report.value for report in reports] == [{"value": 30}] * 2


def test_the_corpus():
    check = REPOSITORY / "tests/corpus/check"
    subprocess.run([sys.executable, check, Path(__file__).with_name("batch.py")], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"approve": 0}, "approve must be a list of ids"),
        ({"deny": "too dear"}, "deny must be a list of ids"),
        ({"approve": ["0"]}, "the id of a call must be an int"),
        ({"answer": [0]}, "answer must be a dictionary by id"),
        ({"rulings": {"id": 0, "action": "approve"}}, "each ruling in the list must be a dictionary"),
    ],
)
def test_a_faulty_ruling_is_named(options, message):
    sandbox = Sandbox({"pay": lambda: 1}, ask=["pay"])
    with pytest.raises(TypeError, match=message):
        sandbox.resume_sync(sandbox.run_sync("await tools.pay()").journal, **options)


def test_what_is_no_journal_is_named():
    sandbox = Sandbox()
    with pytest.raises(TypeError, match=r"the text in `report\.journal`.* of type Report"):
        sandbox.resume_sync(sandbox.run_sync("1"))
    with pytest.raises(ValueError, match="give a journal's file as a `Path`"):
        sandbox.resume_sync("run.jsonl")
