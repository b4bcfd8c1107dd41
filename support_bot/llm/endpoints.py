"""Calls the entries of config_list.json in order, through AutoGen's client, within a deadline."""

import logging
import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any
from uuid import uuid4

import httpx
import openai
from autogen import OpenAIWrapper
from autogen.oai.openai_utils import OAI_PRICE1K

from support_bot.config.settings import AgentModel
from support_bot.llm.model import Completion, ModelError, ModelRequest, ToolCall, estimate_usage
from support_bot.llm.model_list import Entry
from support_bot.llm.openai_models import PRICES, family, reasons_by_default

REPLY_TOKENS = 300
COOL_DOWN_SECONDS = 30
FAILURES_BEFORE_REST = 3
# An entry with others behind it may use this much of the time that is left.
TIME_SHARE = 2 / 3

_ADVICE = {
    400: "the request was refused. Check that the model takes tools and the entry's settings",
    401: "the key was refused",
    403: "the key may not use this model",
    404: "no such model or path. Check the name, and that base_url ends in /v1 if it should",
    429: "rate limit or quota reached",
}
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)

# This logger writes its warnings to standard output, where the customer's reply goes.
logging.getLogger("autogen.oai.client").setLevel(logging.ERROR)


class Endpoints:
    """A Model that falls back down a list of entries. Threads can share one."""

    def __init__(self, entries: Sequence[Entry], agents: Mapping[str, AgentModel]) -> None:
        # The client would load this on its first call, out of a customer's deadline.
        import_module("openai.resources.chat")
        self._agents = agents
        self._listed = [_Endpoint(entry) for entry in entries]
        self._by_model = {
            agent.model: self._starting_with(agent.model) for agent in agents.values() if agent.model
        }

    def complete(self, request: ModelRequest, seconds: float) -> Completion:
        deadline = time.monotonic() + seconds
        agent = self._agents.get(request.agent, AgentModel())
        listed = self._by_model[agent.model] if agent.model else self._listed
        faults = [
            f"{each.entry.label}: resting after {each.last_fault}" for each in listed if each.is_resting
        ]
        ready = sorted((each for each in listed if not each.is_resting), key=lambda each: each.failed_lately)
        tokens, cost = 0, 0.0
        for endpoint in ready:
            share = (deadline - time.monotonic()) * (1 if endpoint is ready[-1] else TIME_SHARE)
            try:
                answer = endpoint.complete(request, share, agent.temperature)
            except ModelError as error:
                faults.append(f"{endpoint.entry.label}: {error}")
                tokens, cost = tokens + error.tokens, cost + error.cost
            else:
                tokens, cost = tokens + answer.prompt_tokens, cost + answer.cost
                return replace(answer, prompt_tokens=tokens, cost=cost, faults=tuple(faults))
        raise ModelError(f"{'; '.join(faults) or 'No model is configured'}.", tokens=tokens, cost=cost)

    def _starting_with(self, model: str) -> list["_Endpoint"]:
        """Entries for that model go first. If there is none, the first entry's server is asked for it."""
        if not self._listed or any(each.entry.model == model for each in self._listed):
            return sorted(self._listed, key=lambda each: each.entry.model != model)
        first, *rest = self._listed
        return [_Endpoint(first.entry.with_model(model)), *rest]


class _Endpoint:
    """One entry's client, and how it has fared."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.last_fault = ""
        # A race between threads can only miscount these by one, so they take no lock.
        self._failures = 0
        self._failed_at = -math.inf
        self._client = OpenAIWrapper(config_list=[_autogen_config(entry)], cache_seed=None)

    @property
    def failed_lately(self) -> bool:
        return self._failures > 0 and time.monotonic() < self._failed_at + COOL_DOWN_SECONDS

    @property
    def is_resting(self) -> bool:
        return self.failed_lately and self._failures >= FAILURES_BEFORE_REST

    def complete(self, request: ModelRequest, seconds: float, temperature: float | None) -> Completion:
        seconds = min(seconds, self.entry.timeout or seconds)
        if seconds <= 0:
            raise ModelError("no time was left")
        options = {
            "messages": request.messages,
            "tools": request.tools or None,
            "response_format": request.schema,
            "temperature": self.entry.temperature if temperature is None else temperature,
            "timeout": seconds,
        }
        try:
            # AutoGen edits messages and schemas in place.
            response = _with_timeout(seconds, lambda: self._client.create(**deepcopy(_without_none(options))))
            answer = self._read(request, response)
        except Exception as error:
            fault = self._describe(error, seconds)
            # One customer's message can draw a refusal, which must not shut the others out.
            if getattr(error, "status_code", None) not in (400, 413, 422):
                self._failures, self._failed_at, self.last_fault = self._failures + 1, time.monotonic(), fault
            raise ModelError(fault) from None
        self._failures = 0
        # Half an answer may have lost its condition.
        cut_off = response.choices[0].finish_reason in ("length", "content_filter")
        if cut_off or not (answer.text or answer.tool_calls):
            fault = "the answer was cut off by max_tokens or a filter" if cut_off else "the answer was empty"
            raise ModelError(fault, tokens=answer.prompt_tokens + answer.completion_tokens, cost=answer.cost)
        return answer

    def _read(self, request: ModelRequest, response: Any) -> Completion:
        message = response.choices[0].message
        text = message.content or ""
        calls = tuple(
            ToolCall(
                call.id or f"call_{uuid4().hex}",
                call.function.name,
                call.function.arguments or "{}",
                getattr(call, "extra_content", None),
            )
            for call in message.tool_calls or ()
        )
        read, written = estimate_usage(request, text, calls)
        if usage := response.usage:
            read, written = usage.prompt_tokens or read, usage.completion_tokens or written
        to_read, to_write = self.entry.price or list_price(response.model, self.entry.model) or (0, 0)
        cost = (read * to_read + written * to_write) / 1000
        return Completion(_THINKING.sub("", text).strip(), calls, read, written, cost, self.entry.model)

    def _describe(self, error: Exception, seconds: float) -> str:
        """Never quotes the server, whose errors can echo the key or the customer's words."""
        if isinstance(error, TimeoutError):
            return f"no answer in {seconds:.1f} s"
        if isinstance(error, openai.APIStatusError):
            advice = _ADVICE.get(error.status_code, "the server failed")
            if error.status_code in (401, 403) and not self.entry.api_key:
                advice = 'a key is needed. Name its variable in the entry\'s "api_key_env"'
            if error.status_code == 404 and self.entry.retirement:
                advice = f"no such model. {self.entry.retirement}"
            return f"HTTP {error.status_code}, {advice}"
        if isinstance(error.__cause__, httpx.ConnectError):
            return "cannot connect"
        if isinstance(error, openai.APIConnectionError | httpx.TransportError):
            return "the connection was cut"
        return f"the answer was not a chat completion ({type(error).__name__}). Check base_url"


def list_price(*models: str | None) -> tuple[float, float] | None:
    """The price of the first of these models that has one."""
    known = (PRICES.get(family(model)) or OAI_PRICE1K.get(model) for model in models if model)
    price: Any = next(filter(None, known), None)
    return (price, price) if isinstance(price, float) else price


def _autogen_config(entry: Entry) -> dict[str, Any]:
    passed_on = {"model", "api_type", "reasoning_effort", "top_p", "extra_body", "extra_headers"}
    if entry.api_type == "azure":
        passed_on |= {"api_version", "azure_deployment"}
    return {
        **({"reasoning_effort": "none"} if reasons_by_default(entry.model) else {}),
        **entry.model_dump(include=passed_on, exclude_none=True),
        "base_url": str(entry.base_url),
        # Given no key, the client would send OPENAI_API_KEY to this host.
        "api_key": entry.api_key.get_secret_value() if entry.api_key else "none",
        _max_tokens_key(entry): entry.max_completion_tokens or entry.max_tokens or REPLY_TOKENS,
        "max_retries": 0,
        "http_client": _http_client(),
    }


def _max_tokens_key(entry: Entry) -> str:
    """OpenAI's newer models refuse max_tokens wherever they run. Many other servers know nothing else."""
    is_recent_azure = entry.api_type == "azure" and (entry.api_version or "") >= "2024-09"
    is_openai = entry.is_at_openai or is_recent_azure or reasons_by_default(entry.model)
    return "max_completion_tokens" if entry.max_completion_tokens or is_openai else "max_tokens"


def _without_none(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _with_timeout(seconds: float, call: Callable[[], Any]) -> Any:
    """HTTP time-outs apply to each read, and not to name lookup, so only another thread can bound a call."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result(seconds)


@cache
def _http_client() -> httpx.Client:
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=64)
    return httpx.Client(limits=limits, event_hooks={"response": [_TimedBody.wrap]})


class _TimedBody(httpx.SyncByteStream):
    """Hangs up on a server that drips bytes, which would hold an abandoned call's thread for ever."""

    def __init__(self, stream: Any, seconds: float) -> None:
        self._stream = stream
        self._deadline = time.monotonic() + seconds

    @classmethod
    def wrap(cls, response: httpx.Response) -> None:
        response.stream = cls(response.stream, response.request.extensions["timeout"]["read"])

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx.ReadTimeout("The body took too long.")
            yield chunk

    def close(self) -> None:
        self._stream.close()
