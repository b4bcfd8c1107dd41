"""How a specialist serves the top frame: by its flow's tool, or by letting its model choose the tools."""

import json
import logging
from collections.abc import Generator, Mapping
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from support_bot.agents import prompts
from support_bot.agents.triage import AskModel
from support_bot.dialogue import stack, steps
from support_bot.dialogue.turn import Turn
from support_bot.domain.flow import Flow, Step, Stop
from support_bot.domain.text import printable
from support_bot.domain.tickets import Concern
from support_bot.errors import BackendError
from support_bot.flows.proposals import confirm_action
from support_bot.llm.check import check_reply
from support_bot.llm.model import ModelRequest, ToolCall, unfenced
from support_bot.shop.extensions import described

log = logging.getLogger(__name__)
MOST_CALLS_AT_ONCE = 6

# Yields tool calls for the group chat to run, and is sent their results.
Work = Generator[list[ToolCall], list[Step], str]


class _Pick(BaseModel):
    passage: int | None
    wording: str | None = None


def serve(turn: Turn, tools: Mapping[str, Flow], ask_model: AskModel) -> Work:
    frame = turn.frame if turn.agenda else stack.push(turn, "ticket")
    flow = confirm_action if turn.consented is frame else turn.flows[frame.flow]
    step = None
    if turn.memory.tool_errors.get(frame.agent, 0) >= turn.shop.settings.limits.tool_errors:
        step = Step(failed=True)
    elif frame.flow == "order_question" and turn.customer and not flow.is_own:
        step = yield from _consult(turn, tools, ask_model)
        if not step and frame.agent != turn.agent_of(frame.flow):
            # The model that handed it over gave no answer, so it goes back to its plain flow.
            frame.agent, turn.hand_offs = turn.agent_of(frame.flow), turn.shop.settings.limits.hand_offs
            return "Handed back."
    if not step and flow.tool not in tools:
        step = Step(switch_to=frame.flow)
    if not step:
        slots = {
            name: value
            for name, value in frame.slots.model_dump(mode="json", exclude_defaults=True).items()
            if flow.takes(name)
        }
        (step,) = yield [ToolCall(f"call_{len(turn.tools)}", flow.tool, json.dumps(slots | frame.answers))]
        if step.alternatives:
            step = _picked(turn, step, ask_model)
    steps.take(turn, step)
    return f"{step.text} {step.ask.question if step.ask else ''}".strip()


def run_tool(turn: Turn, flow: Flow, arguments: Mapping[str, object]) -> Step:
    """Never raises, because AutoGen would pass the exception's text to the model."""
    turn.tools.append(flow.tool)
    try:
        return _checked(flow, flow.run(turn, **dict(flow.arguments.model_validate(arguments))))
    except Stop as stop:
        return stop.step
    except Exception as error:
        cause = str(error) if isinstance(error, BackendError) else described(error)
        turn.notes.append(f"{flow.tool} failed: {cause}")
        log.debug("%s failed", flow.tool, exc_info=True)
        return Step(failed=True)


def as_evidence(step: Step) -> str:
    """What a tool's call returns to the group chat, and to a model that made it."""
    if step.failed:
        return "The tool failed."
    outcome = (
        f"Proposed: {step.proposal.terms}" if step.proposal else f"Needs: {step.ask.slot}" if step.ask else ""
    )
    return step.evidence or step.text or outcome or ("Nothing was found." if step.missed else "Done.")


def _checked(flow: Flow, step: object) -> Step:
    """A shop's own skill can get these wrong."""
    if not (isinstance(step, Step) and isinstance(step.text, str)):
        raise BackendError('It must return a Result, such as Result("Some text").')
    if flow.perform and step.proposal and step.proposal.kind not in flow.intents:
        raise BackendError("With `perform`, it must propose an action whose kind is its intent.")
    return step


def _picked(turn: Turn, found: Step, ask_model: AskModel) -> Step:
    """The model picks among the passages that search found, or none, and may word the one that it picks."""
    offered = found.alternatives if found.missed else (found, *found.alternatives)
    choices = list({each.text: each for each in offered}.values())
    may_reword = found.reword and not found.is_policy
    passages = [as_evidence(each) for each in choices]
    request = prompts.picking(turn.frame.agent, turn.frame.slots.query, passages, may_reword=may_reword)
    if not (completion := ask_model(request)):
        return found
    try:
        pick = _Pick.model_validate_json(unfenced(completion.text))
    except ValidationError:
        # Not every server enforces a schema. Prose is taken as a wording of what search found.
        return (may_reword and _in_own_words(turn, completion.text, [found])) or found
    if not (pick.passage and 0 < pick.passage <= len(choices)):
        return found
    picked = choices[pick.passage - 1].text
    chosen = next((each for each in offered if each.text == picked and not each.missed), None)
    if not chosen or (chosen.text != found.text and chosen.text in found.text):
        return found
    if not found.missed and found.text not in chosen.text:
        # Both are the shop's own words. Search comes first, as it is right more often than a small model.
        return replace(found, text=f"{found.text}\n{chosen.text}", sources=(*found.sources, *chosen.sources))
    return (pick.wording and chosen.reword and _in_own_words(turn, pick.wording, [chosen])) or chosen


def _consult(
    turn: Turn, tools: Mapping[str, Flow], ask_model: AskModel
) -> Generator[list[ToolCall], list[Step], Step | None]:
    """Real function calling, over the tools that only read. None leaves the request to its plain flow."""
    agent = turn.frame.agent
    offered = {name: flow for name, flow in tools.items() if {agent, "*"} & set(flow.offered_to)}
    schemas = [flow.schema for flow in offered.values()]
    if turn.hand_offs < turn.shop.settings.limits.hand_offs:
        schemas.append(prompts.hand_off_tool(turn))
    messages = prompts.consulting(turn)
    results: list[Step] = []
    while completion := ask_model(ModelRequest(agent, list(messages), schemas)):
        if not completion.tool_calls:
            return _in_own_words(turn, completion.text, results)
        if len(schemas) > len(offered) and (handed := _hand_off(turn, completion.tool_calls[0])):
            return handed
        calls = _valid(completion.tool_calls, offered)
        if not calls:
            turn.notes.append(f"{agent}: the model made a tool call that is not allowed.")
            break
        returned = yield calls
        results += returned
        if ending := next((each for each in returned if each.ask or each.proposal or each.concern), None):
            return ending
        messages.append(
            {"role": "assistant", "content": None, "tool_calls": [call.as_openai() for call in calls]}
        )
        messages += [
            {"role": "tool", "tool_call_id": call.id, "content": as_evidence(each)}
            for call, each in zip(calls, returned, strict=True)
        ]
    return None


def _valid(calls: tuple[ToolCall, ...], offered: Mapping[str, Flow]) -> list[ToolCall]:
    """The calls with their arguments in a clean form, or none if any is wrong."""
    try:
        return [
            replace(
                call,
                arguments=offered[call.name]
                .arguments.model_validate_json(call.arguments or "{}")
                .model_dump_json(exclude_defaults=True),
            )
            for call in calls[:MOST_CALLS_AT_ONCE]
        ]
    except (KeyError, ValidationError):
        return []


def _hand_off(turn: Turn, call: ToolCall) -> Step | None:
    if call.name != prompts.HAND_OFF:
        return None
    agent = next((name for name in prompts.colleagues(turn) if f'"{name}"' in call.arguments), None)
    if agent == "escalation":
        return Step(concern=Concern("medium", "handed_off", turn.frame.story))
    return Step(switch_to=agent) if agent else None


def _in_own_words(turn: Turn, text: str, results: list[Step]) -> Step | None:
    """The model's text if the evidence supports it. Policy is quoted, whatever the model made of it."""
    found = [result for result in results if result.text]
    sources = tuple(dict.fromkeys(source for result in found for source in result.sources))
    if any(result.is_policy for result in found):
        return Step("\n".join(dict.fromkeys(result.text for result in found)), sources)
    text = printable(text).strip()
    if any(result.failed for result in results):
        fault: str | None = "a tool failed"
    elif found:
        fault = check_reply(text, [as_evidence(result) for result in found], turn.frame.story)
    else:
        fault = "it rests on no tool's result"
    if fault:
        turn.notes.append(f"{turn.frame.agent}: the model's text was dropped: {fault}.")
        return None
    return Step(text, sources)
