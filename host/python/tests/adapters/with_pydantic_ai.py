from pathlib import Path

import world
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool, ToolDenied
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart, UserPromptPart
from pydantic_ai.models.function import FunctionModel

from fuelcell.adapters.pydantic_ai import CodeMode


def scripted(seen):
    """Runs its prompt as a script, and repeats the reply."""

    def model(messages, info):
        seen.append([messages, info.function_tools])
        last = messages[-1].parts[-1]
        if isinstance(last, UserPromptPart):
            return ModelResponse(
                [ToolCallPart("run_script", {"code": world.script(last.content)}, f"call_{len(messages)}")]
            )
        return ModelResponse([TextPart(last.content)])

    return FunctionModel(model)


def turn(step, seen):
    tools = [world.find, world.count, world.crash, Tool(world.refund, requires_approval=True)]
    agent = Agent(scripted(seen), tools=tools, output_type=[str, DeferredToolRequests], capabilities=[CodeMode()])
    saved = Path("messages.json")
    history = ModelMessagesTypeAdapter.validate_json(saved.read_bytes()) if saved.exists() else []
    if step in ("approve", "deny"):
        approvals = {Path("waiting").read_text(): step == "approve" or ToolDenied("too dear")}
        result = agent.run_sync(message_history=history, deferred_tool_results=DeferredToolResults(approvals=approvals))
    else:
        result = agent.run_sync(step, message_history=history)
    saved.write_bytes(result.all_messages_json())
    if isinstance(result.output, str):
        return {"reply": result.output}
    [(call_id, metadata)] = result.output.metadata.items()
    Path("waiting").write_text(call_id)
    return {"waiting": [[call["tool"], call["args"]] for call in metadata["calls"]]}


if __name__ == "__main__":
    world.main(turn)
