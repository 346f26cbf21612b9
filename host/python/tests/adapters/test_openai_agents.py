import asyncio
import json

import pytest
import world
from agents import (
    Agent,
    RunContextWrapper,
    Runner,
    RunState,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrailTripwireTriggered,
    function_tool,
    tool_input_guardrail,
    tool_namespace,
)
from with_openai_agents import scripted

from fuelcell.adapters.openai_agents import code_mode


def agent(tools, seen=None, **options):
    return Agent("clerk", model=scripted([] if seen is None else seen), tools=code_mode(tools, **options))


def value(result):
    return json.loads(result.final_output)["value"]


async def test_a_tool_gets_the_context_and_is_hidden_where_it_is_not_enabled():
    @function_tool(is_enabled=lambda ctx, agent: ctx.context == "ann")
    def whoami(ctx: RunContextWrapper[str]):
        return ctx.context

    seen = []
    clerk = agent([whoami], seen)
    assert value(await Runner.run(clerk, "Object.keys(tools)", context="bo")) == []
    assert "whoami" not in (await Runner.run(clerk, "search", context="bo")).final_output + str(seen)
    assert "tools.whoami(" in (await Runner.run(clerk, "search", context="ann")).final_output
    assert value(await Runner.run(clerk, "await tools.whoami()", context="ann")) == "ann"


async def test_calls_are_ruled_on_one_by_one_and_by_their_arguments(made):
    async def is_large(ctx, arguments, call_id):
        return arguments["id"] > 1

    clerk = agent([function_tool(world.refund, needs_approval=is_large)])
    paused = await Runner.run(clerk, "await Promise.all([1, 2, 3].map(id => tools.refund({ id }).catch(() => false)))")
    state, (second, third) = paused.to_state(), paused.interruptions
    state.reject(second)
    state.approve(third)
    assert value(await Runner.run(clerk, state)) == [True, False, True]
    assert made() == ["refund 1", "refund 3"]


async def test_guardrails_and_timeouts_hold_inside_a_script(made):
    @tool_input_guardrail
    def limit(data):
        is_mild = json.loads(data.context.tool_arguments)["id"] == 1
        return (
            ToolGuardrailFunctionOutput.reject_content("no")
            if is_mild
            else ToolGuardrailFunctionOutput.raise_exception()
        )

    @function_tool(timeout=0.01)
    async def slow():
        await asyncio.Future()

    clerk = agent([function_tool(world.refund, tool_input_guardrails=[limit]), function_tool(world.count), slow])
    code = "await Promise.all([tools.refund({ id: 1 }), tools.slow()].map(call => call.catch(error => error.message)))"
    refused, late = value(await Runner.run(clerk, code))
    assert (refused, "timed out" in late) == ("no", True)
    with pytest.raises(ToolInputGuardrailTripwireTriggered):
        await Runner.run(clerk, "await tools.refund({ id: 2 }).catch(() => {}); await tools.count()")
    assert made() == []


async def test_state_lasts_through_a_saved_run_and_is_not_shared():
    clerk = agent([function_tool(world.count, needs_approval=True)])
    paused = await Runner.run(clerk, "store('n', 1)\nawait tools.count()\nload('n')")
    state = await RunState.from_string(clerk, paused.to_state().to_string())
    state.approve(*state.get_interruptions())
    assert value(await Runner.run(clerk, state)) == 1
    assert value(await Runner.run(clerk, "load('n')")) is None


async def test_the_program_may_name_the_conversation():
    clerk = agent([], conversation=lambda ctx: ctx.context, store={})
    await Runner.run(clerk, "store('n', 1)", context="ann")
    assert [value(await Runner.run(clerk, "load('n')", context=user)) for user in ("ann", "bo")] == [1, None]


async def test_a_streamed_run_pauses_too():
    paused = Runner.run_streamed(agent([function_tool(world.count)], ask=["count"]), "await tools.count()")
    async for _ in paused.stream_events():
        pass
    assert [item.name for item in paused.interruptions] == ["count"]


async def test_an_approval_for_good_covers_only_its_own_namespace(made):
    refund = function_tool(world.refund, needs_approval=True)
    clerk = agent([*(tool_namespace(name=it, description=it, tools=[refund])[0] for it in ("trial", "real"))])
    paused = await Runner.run(clerk, "await tools.trial.refund({ id: 1 }); await tools.real.refund({ id: 2 })")
    state = await RunState.from_string(clerk, paused.to_state().to_string())
    [first] = state.get_interruptions()
    state.approve(first, always_approve=True)
    waiting = (await Runner.run(clerk, state)).interruptions
    assert made() == ["refund 1"]
    assert [it.qualified_name for it in (first, *waiting)] == ["trial.refund", "real.refund"]


def test_a_tool_that_only_the_model_may_call_stays_with_it():
    tools = code_mode([function_tool(world.refund, allowed_callers=["direct"])])
    assert [it.name for it in tools] == ["run_script", "refund"]
    assert "refund" not in tools[0].description


async def test_another_tools_output_cannot_choose_the_state():
    clerk = agent([])
    first = await Runner.run(clerk, "store('n', 1)")
    fetched = [
        {"type": "function_call", "name": "fetch", "arguments": "{}", "call_id": "page"},
        {"type": "function_call_output", "call_id": "page", "output": first.final_output},
    ]
    load = {"role": "user", "content": "load('n')"}
    assert value(await Runner.run(clerk, [*first.to_input_list(), load])) == 1
    assert value(await Runner.run(clerk, [*fetched, load])) is None
