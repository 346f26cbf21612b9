import json

import pytest
import world
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    LLMToolSelectorMiddleware,
    ModelCallLimitMiddleware,
    ModelRetryMiddleware,
    ToolCallLimitMiddleware,
    after_model,
    wrap_model_call,
)
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from with_langchain import THREAD, scripted

from fuelcell.adapters.langchain import CodeModeMiddleware


@pytest.fixture(params=["async", "sync"])
def start(request):
    """Makes an agent, and gives the function that takes a prompt or resumes it. That gives a value or an interrupt."""

    def start(tools, middleware, **options):
        agent = create_agent(scripted([]), tools, middleware=middleware, checkpointer=InMemorySaver(), **options)

        async def say(prompt=None, *, resume=None, **options):
            given = {"messages": [prompt]} if prompt else Command(resume=resume)
            is_async = request.param == "async"
            say.state = (
                await agent.ainvoke(given, THREAD, **options) if is_async else agent.invoke(given, THREAD, **options)
            )
            if "__interrupt__" in say.state:
                return say.state["__interrupt__"][0].value
            return json.loads(say.state["messages"][-1].text.splitlines()[0])["value"]

        return say

    return start


async def test_each_kind_of_decision_reaches_its_call(start, made):
    say = start([world.refund, world.count], [CodeModeMiddleware(), HumanInTheLoopMiddleware({"refund": True})])
    code = "await tools.count(); await Promise.all([1, 2, 3, 4].map(id => tools.refund({ id }).catch(() => 'no')))"
    assert [it["args"]["id"] for it in (await say(code))["action_requests"]] == [1, 2, 3, 4]
    decisions = [
        {"type": "approve"},
        {"type": "reject"},
        {"type": "edit", "edited_action": {"name": "refund", "args": {"id": 30}}},
        {"type": "respond", "message": "done by phone"},
    ]
    assert await say(resume={"decisions": decisions}) == [True, "no", True, "done by phone"]
    assert made() == ["count", "refund 1", "refund 30"]
    assert 'Executed instead: refund with arguments {"id": 30}' in say.state["messages"][-1].text


async def test_approval_for_each_call_and_by_its_arguments(start, made):
    when = {"allowed_decisions": ["approve"], "when": lambda request: request.tool_call["args"]["id"] > 1}
    say = start(
        [world.refund], [HumanInTheLoopMiddleware({"refund": when}, interrupt_mode="per_call"), CodeModeMiddleware()]
    )
    assert (await say("await Promise.all([1, 2].map(id => tools.refund({ id })))"))["args"] == {"id": 2}
    assert await say(resume={"type": "approve"}) == [True, True]
    assert made() == ["refund 1", "refund 2"]


async def test_each_interrupt_in_a_tool_gets_its_own_answer(start, made):
    def ask(question: str):
        """Asks the user."""
        return interrupt(question)

    say = start([ask, world.count], [CodeModeMiddleware()])
    assert (
        await say("[await tools.ask({ question: 'a' }), await tools.count(), await tools.ask({ question: 'b' })]")
        == "a"
    )
    assert await say(resume="first") == "b"
    assert await say(resume="second") == ["first", "12", "second"]
    assert made() == ["count"]


async def test_the_sandboxs_own_list_interrupts_too(start, made):
    say = start([world.count], [CodeModeMiddleware(ask=["count"])])
    assert (await say("await tools.count()"))["action_requests"][0]["name"] == "count"
    assert made() == []
    assert await say(resume={"decisions": [{"type": "approve"}]}) == "12"


@pytest.mark.parametrize("order", [1, -1])
async def test_calls_pass_other_middleware_on_either_side(start, made, order):
    class Forbid(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            if request.tool_call["name"] == "refund":
                return ToolMessage("forbidden", tool_call_id=request.tool_call["id"], status="error")
            return handler(request)

        async def awrap_tool_call(self, request, handler):
            result = self.wrap_tool_call(request, handler)
            return result if isinstance(result, ToolMessage) else await result

    say = start([world.refund], [Forbid(), CodeModeMiddleware()][::order])
    assert await say("await tools.refund({ id: 1 }).catch(error => error.message)") == "forbidden"
    assert made() == []


async def test_tools_get_the_runtime_and_update_the_state(start):
    class State(AgentState):
        owner: str

    @tool
    def claim(runtime: ToolRuntime[dict]):
        """Takes the ticket."""
        done = ToolMessage("claimed", tool_call_id=runtime.tool_call_id)
        return Command(update={"owner": runtime.context["user"], "messages": [done]})

    say = start([claim], [CodeModeMiddleware()], state_schema=State)
    assert await say("await tools.claim()", context={"user": "ann"}) == "claimed"
    assert (say.state["owner"], len(say.state["messages"])) == ("ann", 4)


async def test_scripts_that_overlap_keep_each_others_keys(start):
    say = start([], [CodeModeMiddleware()])
    await say("store('a', 1); store('gone', 0)\nstore('b', 2)")
    await say("store('gone', undefined)")
    assert await say("[load('a'), load('b'), load('gone')]") == [1, 2, None]


@pytest.mark.parametrize("is_interrupted", [False, True])
async def test_the_later_script_of_a_step_is_told_of_a_shared_key(start, made, is_interrupted):
    say = start([world.count], [CodeModeMiddleware(ask=["count"] if is_interrupted else [], budget=1000)])
    add = "store('n', (load('n') ?? 0) + 1)"
    await say(f"await tools.count(); {add}; 1\n{add}; store('lost', 1); 2")
    if is_interrupted:
        await say(resume={"decisions": [{"type": "approve"}]})
    kept, refused, echo = say.state["messages"][2:]
    assert (kept.text, kept.status, refused.status) == ('{"value":1}', "success", "error")
    assert 'changed "n" after this one started' in refused.text
    assert echo.text == refused.text
    assert await say(f"{add}; [load('n'), load('lost')]") == [2, None]
    assert made() == ["count"]

    await say("'a'.repeat(5000)\nstore('own', 1); 'b'.repeat(5000)")
    assert 'not kept: "cut:1"' in say.state["messages"][-1].text
    assert await say("[load('cut:1')[0], load('own')]") == ["a", 1]


async def test_the_scripts_of_a_step_cannot_fill_the_state_past_its_limit(start):
    say = start([world.count], [CodeModeMiddleware(limits={"max_state_bytes": 1000})])
    await say("store('a', 'a'.repeat(600)); 1\nstore('b', 'b'.repeat(600)); 2")
    kept, refused = say.state["messages"][2:4]
    assert await say("[load('a').length, load('b')]") == [600, None]
    assert (kept.status, refused.status) == ("success", "error")
    assert "left no room" in refused.text


async def test_a_script_that_loses_its_writes_is_told_that_its_cut_value_is_lost_too(start):
    say = start([world.count], [CodeModeMiddleware(budget=1000)])
    await say("store('cut:own', 1); 'a'.repeat(5000)\nstore('cut:own', 2); 'b'.repeat(5000)")
    refused = say.state["messages"][3]
    assert 'changed "cut:own"' in refused.text
    assert 'not kept: "cut:1"' in refused.text


async def test_kept_tools_are_not_for_scripts(start):
    assert await start([world.find, world.count], [CodeModeMiddleware(keep=["count"])])("Object.keys(tools)") == [
        "find"
    ]


def test_it_refuses_to_serve_agents_that_ask_for_different_approvals():
    shared = CodeModeMiddleware()
    create_agent(scripted([]), middleware=[shared])
    with pytest.raises(ValueError, match="their own CodeModeMiddleware"):
        create_agent(scripted([]), middleware=[shared, HumanInTheLoopMiddleware({"refund": True})])


async def test_a_hook_of_the_programs_own_holds_changes_and_refuses_calls(start, made):
    @after_model(can_jump_to=["end"])
    def approval(state, runtime):
        last = state["messages"][-1]
        if [it["name"] for it in last.tool_calls] != ["refund"]:
            return None
        [call] = last.tool_calls
        return {
            "yes": None,
            "less": {"messages": [last.model_copy(update={"tool_calls": [{**call, "args": {"id": 0}}]})]},
            "drop": {"messages": [last.model_copy(update={"tool_calls": []})]},
            "end": {"jump_to": "end"},
        }[interrupt(call["args"]["id"])]

    say = start([world.refund], [approval, CodeModeMiddleware()])
    code = "const all = []; for (const id of [1, 2, 3, 4]) all.push(await tools.refund({ id }).catch(() => 'no')); all"
    assert (await say(code), made()) == (1, [])
    assert [await say(resume=it) for it in ("yes", "less", "drop", "end")] == [2, 3, 4, [True, True, "no", "no"]]
    assert made() == ["refund 0", "refund 1"]


async def test_a_tool_with_a_limit_of_its_own_stays_where_it_is_counted(start):
    limits = [ToolCallLimitMiddleware(tool_name="refund", run_limit=1), ModelCallLimitMiddleware(run_limit=2)]
    say = start([world.refund, world.count], [CodeModeMiddleware(), *limits, ModelRetryMiddleware()])
    assert await say("[Object.keys(tools), await tools.count()]") == [["count"], "12"]


@wrap_model_call
def hide(request, handler):
    return handler(request.override(tools=[it for it in request.tools if it.name != "refund"]))


def test_a_hidden_tool_is_hidden_from_scripts():
    agent = create_agent(scripted([]), [world.refund, world.count], middleware=[hide, CodeModeMiddleware()])
    assert agent.invoke({"messages": ["Object.keys(tools)"]})["messages"][-1].text == '{"value":["count"]}'


@pytest.mark.parametrize("later", [hide, LLMToolSelectorMiddleware()])
def test_it_refuses_to_come_before_what_may_hide_a_tool(later):
    with pytest.raises(ValueError, match=f"List CodeModeMiddleware after {later.name}"):
        create_agent(scripted([]), [world.refund], middleware=[CodeModeMiddleware(), later])


def test_nothing_runs_if_it_has_not_seen_the_other_middleware(made):
    class Renamed(CodeModeMiddleware):
        name = "renamed"

    agent = create_agent(scripted([]), [world.refund], middleware=[Renamed()])
    with pytest.raises(ValueError, match="create_agent itself"):
        agent.invoke({"messages": ["Refund order 7."]})
    assert made() == []


def test_faulty_options_are_named_at_once():
    with pytest.raises(TypeError, match="did you mean 'level'"):
        CodeModeMiddleware(levl="strict")
    with pytest.raises(TypeError, match="keep must be a list of names"):
        CodeModeMiddleware(keep="refund")
    with pytest.raises(TypeError, match="keep takes the names"):
        CodeModeMiddleware(keep=[world.refund])
