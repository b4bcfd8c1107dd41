"""One turn's use of the model: its deadline, its number of calls, and the token budgets."""

import time
from collections.abc import Callable

from support_bot.config.settings import ModelLimits
from support_bot.llm.model import Completion, Model, ModelError, ModelRequest


class Allowance:
    """Is kept when a turn has to start again, so that both attempts count against one limit."""

    def __init__(self, model: Model | None, limits: ModelLimits) -> None:
        self._model = model
        self._limits = limits
        self._deadline = time.monotonic() + limits.deadline_seconds
        self.is_configured = model is not None
        # A scripted model in a test reads messages only if it is told to.
        self.can_read = self.is_configured and getattr(model, "can_read", True)
        self.calls = 0
        self.tokens = 0
        self.cost = 0.0

    def complete(self, request: ModelRequest, spent: Callable[[], tuple[int, int, int]]) -> Completion:
        """`spent` gives the tokens used by the conversation, and today by the customer and the shop."""
        limits = self._limits
        seconds = self._deadline - time.monotonic()
        if self._model is None:
            raise ModelError("No model is configured.")
        if seconds <= 0:
            raise ModelError(f"The turn's {limits.deadline_seconds:g} seconds for the model are used up.")
        if self.calls >= limits.calls_per_turn:
            raise ModelError(f"The model has had its {limits.calls_per_turn} calls for this turn.")
        budgets = ("conversation_tokens", "customer_daily_tokens", "shop_daily_tokens")
        for budget, used in zip(budgets, spent(), strict=True):
            if used + self.tokens >= getattr(limits, budget):
                raise ModelError(f"The budget model.{budget} ({getattr(limits, budget):,}) is used up.")
        self.calls += 1
        try:
            completion = self._model.complete(request, seconds)
        except ModelError as error:
            if not error.was_sent:
                self.calls -= 1
            self.tokens += error.tokens
            self.cost += error.cost
            raise
        except Exception as error:
            raise ModelError(f"The model raised {type(error).__name__}.") from error
        self.tokens += completion.prompt_tokens + completion.completion_tokens
        self.cost += completion.cost
        return completion
