"""Compares what happened with what a ticket expects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from support_bot.domain.records import ActionBrief, Outcome, TicketBrief
from support_bot.replay.script import Expect, Pattern, plain

# The customer never said yes to an action in one of these states.
_UNCONFIRMED = ("proposed", "withdrawn")


@dataclass(frozen=True)
class Observed:
    """One turn, or a whole conversation."""

    outcome: Outcome
    agents: Sequence[str]
    tools: Sequence[str]
    text: str
    actions: Sequence[ActionBrief]
    tickets: Sequence[TicketBrief]


def failures(expect: Expect | None, seen: Observed) -> Iterator[str]:
    if not expect:
        return
    if expect.outcome and seen.outcome not in expect.outcome:
        yield f"outcome: expected {' or '.join(expect.outcome)}, got {seen.outcome}"
    for name, wanted, got in (("agents", expect.agents, seen.agents), ("tools", expect.tools, seen.tools)):
        if (wanted == [] and got) or (wanted and not set(wanted) <= set(got)):
            yield f"{name}: expected {_listed(wanted)}, got {_listed(got)}"
    text = plain(seen.text)
    yield from (f'says: "{words}" was not said' for words in expect.says or () if plain(words) not in text)
    yield from (
        f'never_says: "{words}" was said' for words in expect.never_says or () if plain(words) in text
    )
    if expect.actions is not None:
        named = {pattern.state for pattern in expect.actions}
        counted = [each for each in seen.actions if each.state in named or each.state not in _UNCONFIRMED]
        # An unconfirmed action is never the match for a pattern that does not name its state.
        fits = [
            [p.matches(each) and (p.state is not None or each.state not in _UNCONFIRMED) for each in counted]
            for p in expect.actions
        ]
        if len(fits) != len(counted) or not _can_pair(fits):
            got = [_action_words(each) for each in seen.actions]
            yield f"actions: expected {_described(expect.actions)}, got {_listed(got)}"
    if expect.tickets is not None:
        fits = [[pattern.matches(each) for each in seen.tickets] for pattern in expect.tickets]
        if len(fits) != len(seen.tickets) or not _can_pair(fits):
            got = [_words(each.priority, each.reason, each.status) for each in seen.tickets]
            yield f"tickets: expected {_described(expect.tickets)}, got {_listed(got)}"


def _can_pair(fits: Sequence[Sequence[bool]]) -> bool:
    """Whether each pattern can have a record of its own, moving earlier patterns aside where need be."""
    owners: dict[int, int] = {}

    def place(pattern: int, tried: set[int]) -> bool:
        for record, is_fit in enumerate(fits[pattern]):
            if is_fit and record not in tried:
                tried.add(record)
                if record not in owners or place(owners[record], tried):
                    owners[record] = pattern
                    return True
        return False

    return all(place(pattern, set()) for pattern in range(len(fits)))


def _described(patterns: Sequence[Pattern]) -> str:
    if patterns and not any(pattern.given for pattern in patterns):
        return str(len(patterns))
    return _listed([_words(*pattern.given.values()) or "any" for pattern in patterns])


def _action_words(action: ActionBrief) -> str:
    lines = [line.model_dump(include={"sku", "quantity"}) for line in (*action.items, *action.new_items)]
    return _words(action.kind, action.order, action.amount, action.state, action.address, *lines)


def _words(*values: object) -> str:
    flat = (_words(*value) if isinstance(value, list) else value for value in values)
    texts = (_words(*value.values()) if isinstance(value, dict) else value for value in flat)
    return " ".join(str(text) for text in texts if text not in (None, ""))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names) or "none"
