"""One conversation with each framework, in which every turn has a new process."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = (
    "const all = await Promise.all([tools.find({ id: 7 }), tools.refund({ id: 7 }), tools.count()]);"
    "store('all', all);"
    "const refused = await tools.refund({ id: 8 }).catch(error => error.message);"
    "[refused, await tools.crash().catch(error => `threw: ${error.message}`)]"
)


@pytest.mark.parametrize("framework", ["pydantic_ai", "langchain", "openai_agents"])
def test_a_script_outlives_its_process_and_makes_each_call_once(framework, made):
    seen = []

    def turn(step):
        program = Path(__file__).with_name(f"with_{framework}.py")
        result = json.loads(subprocess.check_output([sys.executable, program, step], timeout=300))
        seen.append(result.pop("seen"))
        return result

    assert turn(SCRIPT) == {"waiting": [["refund", {"id": 7}]]}
    assert made() == ["count", "find 7"]
    assert turn("approve") == {"waiting": [["refund", {"id": 8}]]}
    refused, crashed = json.loads(turn("deny")["reply"])["value"]
    assert refused.startswith("the call was denied")
    assert refused.endswith("too dear")
    assert crashed.startswith("threw: ")
    assert made() == ["count", "find 7", "refund 7"]

    assert "tools.find(args: { id: number })" in seen[0]
    assert not any(secret in "".join(seen) for secret in ["2026-02-03", "runId", "password"])
    assert json.loads(turn("load('all')")["reply"])["value"] == [{"id": 7, "day": "2026-02-03"}, True, "12"]
