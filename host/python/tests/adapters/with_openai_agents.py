import asyncio
import json
from pathlib import Path

import world
from agents import Agent, RunConfig, Runner, RunState, SQLiteSession, function_tool, set_tracing_disabled
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from fuelcell.adapters.openai_agents import code_mode

set_tracing_disabled(True)


def scripted(seen):
    """Runs each line of its prompt as a script, one after the other, and repeats the last reply."""

    def respond(call):
        seen.append([call.input, [tool.description for tool in call.tools]])
        start = max(place for place, item in enumerate(call.input) if item.get("role") == "user")
        done = sum(item.get("type") == "function_call" for item in call.input[start:])
        for code in world.script(call.input[start]["content"]).splitlines()[done:]:
            name, arguments = ("search_tools", {}) if code == "search" else ("run_script", {"code": code})
            return [function_call(name, arguments, call_id=f"call_{len(call.input)}")]
        return [assistant_message(str(call.input[-1]["output"]), item_id=f"message_{len(call.input)}")]

    return ScriptedModel([ModelStep.respond(respond)] * 20)


async def turn(step, seen):
    tools = [
        *map(function_tool, [world.find, world.count, world.crash]),
        function_tool(world.refund, needs_approval=True),
    ]
    agent, saved, given = Agent("clerk", tools=code_mode(tools)), Path("state.json"), step
    if step in ("approve", "deny"):
        given = await RunState.from_string(agent, saved.read_text())
        for item in given.get_interruptions():
            given.approve(item) if step == "approve" else given.reject(item, rejection_message="too dear")
    session = SQLiteSession("1", "session.db")
    result = await Runner.run(agent, given, session=session, run_config=RunConfig(model=scripted(seen)))
    session.close()
    if not result.interruptions:
        return {"reply": result.final_output}
    saved.write_text(result.to_state().to_string())
    return {"waiting": [[item.name, json.loads(item.arguments)] for item in result.interruptions]}


if __name__ == "__main__":
    world.main(lambda step, seen: asyncio.run(turn(step, seen)))
