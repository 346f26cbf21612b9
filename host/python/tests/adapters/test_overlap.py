import asyncio
import json

import pytest
import test_openai_agents
import test_pydantic_ai
from agents import Runner, function_tool


def with_pydantic_ai(tool):
    clerk = test_pydantic_ai.agent([tool], store={})

    async def say(code):
        return json.loads((await clerk.run(code, conversation_id="ann")).output)

    return say


def with_openai_agents(tool):
    clerk = test_openai_agents.agent([function_tool(tool)], conversation=lambda ctx: "ann", store={})

    async def say(code):
        return json.loads((await Runner.run(clerk, code)).final_output)

    return say


@pytest.mark.parametrize("start", [with_pydantic_ai, with_openai_agents])
async def test_scripts_that_overlap_keep_their_own_keys_and_are_told_of_a_shared_one(start):
    arrived, everyone = [], asyncio.Event()

    async def meet():
        arrived.append(1)
        if len(arrived) == 4:
            everyone.set()
        await everyone.wait()

    say = start(meet)
    scripts = (f"await tools.meet(); store('{key}', (load('{key}') ?? 0) + 1); 'done'" for key in "abnn")
    *own, one, other = await asyncio.gather(*map(say, scripts))
    kept, refused = sorted([one, other], key=lambda it: "error" in it)
    assert [*own, kept] == [{"value": "done"}] * 3
    assert 'changed "n" after this one started' in refused["error"]["message"]
    assert [it["tool"] for it in refused["calls"]] == ["meet"]
    assert await say("[...'abn'].map(key => load(key))") == {"value": [1, 1, 1]}
    assert len(arrived) == 4
