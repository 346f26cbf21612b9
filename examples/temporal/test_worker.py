import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

from fuelcell import Sandbox
from temporalio.testing import ActivityEnvironment, WorkflowEnvironment

from worker import QUEUE, RunScript, Scripts, Stretch

SCRIPT = "[await tools.mail.send({ to: 'a' }), await tools.mail.send({ to: 'b' }).catch(error => error.message)]"


def test_a_run_outlasts_its_worker_and_takes_rulings_as_signals(tmp_path):
    async def pending(run, to):
        while [call["args"]["to"] for call in await run.query(RunScript.pending)] != [to]:
            await asyncio.sleep(0.1)

    async def check(workers):
        async with await WorkflowEnvironment.start_local(dev_server_existing_path=shutil.which("temporal")) as server:
            address = server.client.service_client.config.target_host
            env = {**os.environ, "JOURNALS": str(tmp_path), "TEMPORAL_ADDRESS": address}
            command = [sys.executable, Path(__file__).with_name("worker.py")]
            workers.append(await asyncio.to_thread(subprocess.Popen, command, env=env))
            run = await server.client.start_workflow(RunScript.run, SCRIPT, id="mail", task_queue=QUEUE)
            await pending(run, "a")
            await run.signal(RunScript.rule, [{"id": 0, "action": "approve"}])
            await pending(run, "b")
            workers[0].kill()
            workers.append(await asyncio.to_thread(subprocess.Popen, command, env=env))
            await run.signal(RunScript.rule, [{"id": 1, "action": "deny", "message": "no"}])
            assert (await run.result()).value == ["sent", "the call was denied: no"]

    workers = []
    try:
        asyncio.run(asyncio.wait_for(check(workers), 200))
    finally:
        for worker in workers:
            worker.kill()
    assert (tmp_path / "outbox").read_text() == "a\n"


def test_an_activity_that_is_tried_again_repeats_no_call(tmp_path):
    sent = []
    scripts = Scripts(Sandbox(tools={"mail:send": lambda to: sent.append(to)}, ask=["mail:*"]), tmp_path)

    def advance(*fields):
        return asyncio.run(ActivityEnvironment().run(scripts.advance, Stretch(SCRIPT, *fields)))

    first = advance()
    refused = advance([{"id": 7, "action": "approve"}], first.seen)
    assert refused.pending == first.pending
    for _ in range(2):
        assert [call["id"] for call in advance([{"id": 0, "action": "approve"}], refused.seen).pending] == [1]
    assert sent == ["a"]
