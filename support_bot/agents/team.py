"""The AutoGen GroupChat through which every turn runs, with or without a model."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from autogen import Agent, AssistantAgent, ConversableAgent, GroupChat, GroupChatManager
from autogen.io import IOStream
from pydantic_core import to_json

from support_bot.agents import prompts
from support_bot.agents.selection import select_speaker
from support_bot.agents.specialist import Work, as_evidence, run_tool, serve
from support_bot.agents.triage import triage
from support_bot.dialogue import steps
from support_bot.dialogue.turn import Turn
from support_bot.domain.flow import Flow, Step
from support_bot.domain.records import TraceEntry
from support_bot.flows.proposals import confirm_action
from support_bot.llm.model import Completion, ModelRequest
from support_bot.shop.shop import Shop
from support_bot.understanding.commands import as_json
from support_bot.understanding.model_reader import instructions

# Never reached: a turn's requests, hand-offs and model calls each have their own bound.
MAX_ROUNDS = 500
TRACED_CHARACTERS = 400
_QUIET: dict[str, Any] = {
    "llm_config": False,
    "code_execution_config": False,
    "human_input_mode": "NEVER",
    "is_termination_msg": lambda message: False,
    "silent": True,
}


class SupportAgent(AssistantAgent):
    """Has its own prompt, model and tools. It reads the turn's state, and no other agent's messages."""

    turn: Turn

    def __init__(self, name: str, prompt: str, flows: Mapping[str, Flow]) -> None:
        functions = {tool: self._as_function(flow) for tool, flow in flows.items()}
        super().__init__(name, system_message=prompt, function_map=functions, **_QUIET)
        self.flows = flows
        self.work: Work | None = None
        self._results: list[Step] = []
        # The usual trigger, the Agent protocol, is slow to check.
        self.register_reply(GroupChatManager, SupportAgent._speak, remove_other_reply_funcs=True)

    def ask_model(self, request: ModelRequest) -> Completion | None:
        """The request opens with this agent's prompt, and its name picks its model in shop.toml."""
        task, *rest = request.messages
        system = task | {"content": f"{self.system_message} {task['content']}".strip()}
        return self.turn.ask_model(replace(request, agent=self.name, messages=[system, *rest]))

    def _speak(
        self, messages: list[dict[str, Any]], sender: Agent, config: object
    ) -> tuple[bool, str | dict[str, Any] | None]:
        if not self.turn.is_triaged:
            return True, to_json([as_json(command) for command in triage(self.turn, self.ask_model)]).decode()
        if messages and messages[-1].get("tool_calls"):
            self._results = []
            return self.generate_tool_calls_reply(messages, sender)
        try:
            if self.work:
                calls = self.work.send(self._results)
            else:
                self.work = serve(self.turn, self.flows, self.ask_model)
                calls = next(self.work)
        except StopIteration as finished:
            self.work = None
            return True, finished.value or "Done."
        return True, {"role": "assistant", "content": "", "tool_calls": [call.as_openai() for call in calls]}

    def _as_function(self, flow: Flow) -> Callable[..., str]:
        def call(**arguments: object) -> str:
            self._results.append(step := run_tool(self.turn, flow, arguments))
            return as_evidence(step)

        return call


class Manager(GroupChatManager):
    def send(self, *arguments: Any, **options: Any) -> None:
        """Agents read the turn's state, so copying each message to all the others would be wasted work."""


class Team:
    """Takes one turn at a time, and keeps nothing from one to the next."""

    _turn: Turn

    def __init__(self, shop: Shop, flows: Mapping[str, Flow]) -> None:
        self._customer = ConversableAgent("customer", **_QUIET)
        system_messages = {"triage": instructions(flows, shop.agents)} | {
            name: prompts.system_message(shop.settings, name) for name in (*shop.specialists, "escalation")
        }
        self.agents = {
            name: SupportAgent(name, prompt, _tools_of(name, shop, flows))
            for name, prompt in system_messages.items()
        }
        self.chat = GroupChat(
            agents=[self._customer, *self.agents.values()],
            messages=[],
            max_round=MAX_ROUNDS,
            speaker_selection_method=self._next_speaker,
        )
        self._manager = Manager(self.chat, name="desk", **_QUIET)

    def run(self, turn: Turn) -> None:
        self._turn = turn
        for agent in self.agents.values():
            agent.turn, agent.work = turn, None
        try:
            with IOStream.set_default(Silence()):
                self._customer.send(turn.text or " ", self._manager, request_reply=True)
        finally:
            self.chat.messages.clear()
            for each in (self._customer, *self.agents.values(), self._manager):
                each.clear_history()
        steps.close(turn)

    def _next_speaker(self, last_speaker: Agent, chat: GroupChat) -> Agent | None:
        if last_speaker is not self._customer:
            self._turn.trace += _traced(last_speaker.name, chat.messages[-1])
        name = select_speaker(self._turn)
        return self.agents[name] if name else None


def _tools_of(agent: str, shop: Shop, flows: Mapping[str, Flow]) -> dict[str, Flow]:
    """The flows that it serves, those offered to its model, and the means to act only if one of them acts."""
    served = [
        flow
        for intent, flow in flows.items()
        if intent != flow.tool or intent in flow.intents
        if shop.agents.get(intent, flow.agent) == agent
    ]
    offered = [
        flow
        for flow in flows.values()
        if agent in flow.offered_to or ("*" in flow.offered_to and agent in shop.specialists)
    ]
    acts = any(flow.acts or flow.is_own for flow in served)
    return {flow.tool: flow for flow in (*served, *offered, *[confirm_action] * acts)}


def _traced(speaker: str, message: dict[str, Any]) -> Iterator[TraceEntry]:
    if calls := message.get("tool_calls"):
        texts = [("call", f"{call['function']['name']}({call['function']['arguments']})") for call in calls]
    elif responses := message.get("tool_responses"):
        texts = [("result", response["content"]) for response in responses]
    elif speaker == "triage" and message["content"].startswith("["):
        texts = [
            ("command", json.dumps(command, ensure_ascii=False)) for command in json.loads(message["content"])
        ]
    else:
        texts = []
    return (TraceEntry(speaker=speaker, kind=kind, text=text[:TRACED_CHARACTERS]) for kind, text in texts)


class Silence:
    """AutoGen prints some events even when told to be silent."""

    def print(self, *objects: Any, sep: str = " ", end: str = "\n", flush: bool = False) -> None:
        pass

    def send(self, message: object) -> None:
        pass

    def input(self, prompt: str = "", *, password: bool = False) -> str:
        return ""
