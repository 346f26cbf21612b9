from typing import Any

import world
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from fuelcell.adapters.langchain import CodeModeMiddleware

THREAD = {"configurable": {"thread_id": "1"}}


class Scripted(GenericFakeChatModel):
    """Runs each line of its prompt as a script, and repeats the last reply."""

    messages: Any = None
    seen: Any

    def bind_tools(self, tools, **_):
        self.seen.append(tools)
        return self

    def _generate(self, messages, *_args, **_kwargs):
        self.seen.append(messages)
        last = messages[-1]
        scripts = world.script(last.text).splitlines() if last.type == "human" else []
        calls = [
            {"name": "run_script", "args": {"code": it}, "id": f"{len(messages)}_{n}"} for n, it in enumerate(scripts)
        ]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("" if calls else last.text, tool_calls=calls))])


def scripted(seen):
    return Scripted(seen=seen)


def turn(step, seen):
    decisions = {"approve": {"type": "approve"}, "deny": {"type": "reject", "message": "too dear"}}
    with SqliteSaver.from_conn_string("checkpoints.db") as checkpointer:
        agent = create_agent(
            scripted(seen),
            [world.find, world.count, world.crash, world.refund],
            middleware=[HumanInTheLoopMiddleware({"refund": True}), CodeModeMiddleware()],
            checkpointer=checkpointer,
        )
        given = Command(resume={"decisions": [decisions[step]]}) if step in decisions else {"messages": [step]}
        result = agent.invoke(given, THREAD)
    if "__interrupt__" not in result:
        return {"reply": result["messages"][-1].text}
    return {"waiting": [[it["name"], it["args"]] for it in result["__interrupt__"][0].value["action_requests"]]}


if __name__ == "__main__":
    world.main(turn)
