"""What each specialist's model is sent: its own instructions, the customer's words, and its own evidence."""

from collections.abc import Sequence
from typing import Any

from support_bot.config.settings import Settings
from support_bot.dialogue.turn import Turn
from support_bot.llm.check import INSTRUCTIONS
from support_bot.llm.model import ModelRequest, strict_object

HAND_OFF = "hand_off"
MOST_CHARACTERS = 1500
ROLES = {
    "faq": "questions on policies, products and how things work",
    "tech_support": "orders, delivery, stock and faults",
    "billing": "payments, returns, exchanges and refunds",
    "account": "the customer's account",
    "escalation": "passing conversations to the shop's staff",
}


def system_message(settings: Settings, agent: str) -> str:
    own = settings.specialists.get(agent)
    duty = own.instructions if own else f"You handle {ROLES[agent]}."
    return f"You are the support bot of {settings.name}. {duty} Tone: {settings.tone}."


def picking(agent: str, question: str, passages: Sequence[str], *, may_reword: bool) -> ModelRequest:
    task = (
        'Pick the passage that answers the customer\'s question. Answer with JSON. "passage" is its number, '
        "or null if none gives the answer."
    )
    fields = {"passage": {"type": ["integer", "null"]}}
    # Offered a field that must stay null, a small model fills it anyway, and takes four times as long.
    if may_reword:
        task += ' "wording" is a short reply from that passage alone, or null to send it as it is. '
        task += INSTRUCTIONS
        fields["wording"] = {"type": ["string", "null"]}
    listed = "\n".join(f"[{number}] {passage}" for number, passage in enumerate(passages, 1))
    asked = f"Passages:\n{listed}\n\nQuestion: {question[:MOST_CHARACTERS]}"
    return ModelRequest(agent, [_said("system", task), _said("user", asked)], schema=strict_object(**fields))


def consulting(turn: Turn) -> list[dict[str, Any]]:
    task = f"Get the facts from the tools. {INSTRUCTIONS} Today is {turn.shop.today():%A %d %B %Y}."
    asked, told = turn.memory.last_exchange or ("", "")
    earlier = [_said("user", asked), _said("assistant", told)] if asked and told else []
    return [_said("system", task), *earlier, _said("user", turn.frame.story[:MOST_CHARACTERS])]


def colleagues(turn: Turn) -> list[str]:
    return [name for name in (*turn.shop.specialists, "escalation") if name != turn.frame.agent]


def hand_off_tool(turn: Turn) -> dict[str, Any]:
    agent = {"type": "string", "enum": colleagues(turn)}
    parameters = {"type": "object", "properties": {"agent": agent}, "required": ["agent"]}
    description = "Pass the request to a colleague. Escalation reaches a person."
    return {
        "type": "function",
        "function": {"name": HAND_OFF, "description": description, "parameters": parameters},
    }


def _said(role: str, content: str) -> dict[str, Any]:
    return {"role": role, "content": content}
