import asyncio
import json

import pytest
import world
from pydantic_ai import (
    Agent,
    ApprovalRequired,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    RunContext,
    Tool,
    UsageLimitExceeded,
    UsageLimits,
)
from pydantic_ai.capabilities import AbstractCapability, HandleDeferredToolCalls, Hooks
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from with_pydantic_ai import scripted

from fuelcell.adapters.pydantic_ai import LOST, CodeMode

REFUND = Tool(world.refund, requires_approval=True)
REFUNDS = "await Promise.all([1, 2].map(id => tools.refund({ id }).catch(() => false)))"


def agent(tools, *capabilities, seen=None, **options):
    return Agent(
        scripted([] if seen is None else seen),
        tools=tools,
        output_type=[str, DeferredToolRequests],
        capabilities=[*capabilities, CodeMode(**options)],
    )


def approve(agent, paused, **metadata):
    [call] = paused.output.approvals
    results = DeferredToolResults(approvals={call.tool_call_id: True}, metadata={call.tool_call_id: metadata})
    return agent.run(message_history=paused.all_messages(), deferred_tool_results=results)


def value(result):
    return json.loads(result.output)["value"]


async def test_calls_get_the_run_context_and_pass_the_hooks():
    called = []

    class Audit(AbstractCapability):
        async def before_tool_execute(self, ctx, *, call, tool_def, args):
            called.append(call.tool_name)
            return args

    async def whoami(ctx: RunContext[str]):
        return {ctx.deps}

    def picky():
        raise ModelRetry("try Tuesday")

    code = "[await tools.whoami(), await tools.picky().catch(error => error.message)]"
    assert value(await agent([whoami, picky], Audit()).run(code, deps="ann")) == [["ann"], "try Tuesday"]
    assert called == ["run_script", "whoami", "picky"]


async def test_a_tool_may_ask_by_its_arguments():
    def pay(ctx: RunContext, dollars: int):
        if dollars > 100 and not ctx.tool_call_approved:
            raise ApprovalRequired({"why": "large"})
        return dollars

    clerk = agent([pay])
    paused = await clerk.run("await tools.pay({ dollars: 1 }) + await tools.pay({ dollars: 900 })")
    [[call]] = [it["calls"] for it in paused.output.metadata.values()]
    assert (call["args"], call["metadata"]) == ({"dollars": 900}, {"why": "large"})
    assert value(await approve(clerk, paused)) == 901


async def test_some_calls_are_approved_and_a_second_approval_repeats_none(made):
    clerk = agent([REFUND])
    paused = await clerk.run(REFUNDS)
    assert value(await approve(clerk, paused, approve=[1])) == [False, True]
    assert (await approve(clerk, paused)).output == LOST
    assert made() == ["refund 2"]


@pytest.mark.parametrize("again", [True, False])
async def test_a_ruling_that_comes_twice_does_not_reach_the_next_call(made, again):
    seen = []
    clerk = agent([REFUND], seen=seen)

    def rule(history, ruling):
        saved = ModelMessagesTypeAdapter.validate_json(ModelMessagesTypeAdapter.dump_json(history))
        return clerk.run(message_history=saved, deferred_tool_results=DeferredToolResults(approvals={"call_1": ruling}))

    first = (await clerk.run("await tools.refund({ id: 1 }); await tools.refund({ id: 2 })")).all_messages()
    second = await rule(first, True)
    assert (await rule(first, again)).output.metadata == second.output.metadata
    assert made() == ["refund 1"]
    assert value(await rule([*first, *second.new_messages()], True)) is True
    assert made() == ["refund 1", "refund 2"]
    assert all(message.parts for message in seen[-1][0])


async def test_a_handler_rules_on_each_call_with_no_pause():
    def handler(ctx, requests):
        return requests.build_results(
            approvals={it.tool_call_id: it.args_as_dict()["id"] == 1 for it in requests.approvals}
        )

    assert value(await agent([REFUND], HandleDeferredToolCalls(handler=handler)).run(REFUNDS)) == [True, False]


@pytest.mark.parametrize("hook", ["after_tool_validate", "before_tool_execute"])
async def test_the_script_itself_may_need_an_approval(made, hook):
    async def ask_always(ctx, *, call, tool_def, args):
        if not ctx.tool_call_approved:
            raise ApprovalRequired
        return args

    clerk = agent([world.count], Hooks(**{hook: ask_always}), store={})
    held = await clerk.run("await tools.count()")
    paused, _ = await approve(clerk, held), await approve(clerk, held)
    assert made() == []
    assert value(await approve(clerk, paused)) == "12"


async def test_a_faulty_script_call_is_sent_back_to_the_model():
    seen = []

    def model(messages, info):
        seen.append(messages)
        return ModelResponse([TextPart("done") if seen[1:] else ToolCallPart("run_script", "[1]")])

    assert (await Agent(FunctionModel(model), capabilities=[CodeMode()]).run("go")).output == "done"
    assert all(message.parts for message in seen[1])


async def test_a_call_in_doubt_is_not_repeated_by_an_approval(made):
    async def slow():
        world.note("slow")
        await asyncio.Future()

    clerk = agent([slow, REFUND], limits={"timeout_ms": 1000})
    paused = await clerk.run("await Promise.all([tools.slow().catch(() => 'unknown'), tools.refund({ id: 1 })])")
    assert value(await approve(clerk, paused)) == ["unknown", True]
    assert made() == ["refund 1", "slow"]


async def test_conversations_share_no_state():
    clerk = agent([])
    first = await clerk.run("store('n', 1)")
    assert value(await clerk.run("load('n')")) is None
    assert value(await clerk.run("load('n')", message_history=first.all_messages())) == 1


async def test_the_limit_on_tool_calls_holds_inside_a_script(made):
    code = "for (let i = 0; i < 9; i++) await tools.count().catch(() => {})"
    with pytest.raises(UsageLimitExceeded):
        await agent([world.count]).run(code, usage_limits=UsageLimits(tool_calls_limit=3))
    assert made() == ["count"] * 2


async def test_kept_and_undiscovered_tools_stay_with_the_model():
    seen = []
    clerk = agent([world.find, world.count, Tool(world.refund, defer_loading=True)], keep=["count"], seen=seen)
    assert value(await clerk.run("Object.keys(tools)")) == ["find"]
    assert {tool.name for tool in seen[0][1]} == {"run_script", "count"}


async def test_many_tools_are_left_to_the_search():
    seen = []
    await agent([world.find], max_description=0, seen=seen).run("1")
    assert [tool.name for tool in seen[0][1]] == ["search_tools", "run_script"]


async def test_a_script_is_hidden_from_a_ui_as_its_tools_are():
    seen = []
    await agent([world.count, Tool(world.find, ui_visibility="redacted")], seen=seen).run("1")
    assert seen[0][1][0].ui_visibility == "redacted"


async def test_bytes_are_the_base64_that_a_script_decodes():
    def read():
        return {"data": b"\xff\xfe\xfd"}

    assert value(await agent([read]).run("(await tools.read()).data")) == "//79"
