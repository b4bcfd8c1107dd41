"""Reads config_list.json, and gives each entry its URL and its key."""

import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    Field,
    HttpUrl,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    StringConstraints,
    model_validator,
)

from support_bot.config.folder import ShopFolder
from support_bot.config.settings import Table, validated
from support_bot.domain.clock import system_clock
from support_bot.errors import ConfigError
from support_bot.llm.openai_models import SUCCESSOR, retirement_notice

FILE_NAME = "config_list.json"
PACKAGED = Path(__file__).parent / FILE_NAME
OPENAI_URL = HttpUrl("https://api.openai.com/v1")

# AutoGen's own keys, which have no effect here: calls are never cached, retried or streamed.
_IGNORED = {"cache_seed", "max_retries", "stream", "tags"}
_ISSUED_BY_OPENAI = re.compile(r"sk-(proj|svcacct)-|T3BlbkFJ")
_PLACEHOLDER = re.compile(r"(sk-)?(your\b.*key.*|your_.*key.*|<.*>|\.\.\.|…)?", re.IGNORECASE)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

log = logging.getLogger(__name__)


class Entry(Table, frozen=True, allow_inf_nan=False, hide_input_in_errors=True):
    """One model at one endpoint."""

    model: Name
    api_type: Literal["openai", "azure"] = "openai"
    # A URL can hold a password.
    base_url: HttpUrl = Field(
        OPENAI_URL, validation_alias=AliasChoices("base_url", "azure_endpoint"), repr=False
    )
    api_key: SecretStr | None = None
    # Capitals only, so that a key pasted here by mistake is refused and never printed as a name.
    api_key_env: Annotated[str, Field(pattern="^[A-Z_][A-Z0-9_]*$")] | None = None
    api_version: Name | None = None
    azure_deployment: Name | None = None
    # For 1,000 prompt tokens, and for 1,000 completion tokens.
    price: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    timeout: PositiveFloat | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: PositiveInt | None = None
    max_completion_tokens: PositiveInt | None = None
    reasoning_effort: Name | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    extra_body: dict[str, Any] | None = Field(None, repr=False)
    extra_headers: dict[str, str] | None = Field(None, repr=False)

    @model_validator(mode="after")
    def _azure_has_a_version(self) -> Self:
        if self.api_type == "azure" and not self.api_version:
            raise ValueError('an Azure entry needs "api_version", such as "2024-10-21"')
        return self

    @property
    def label(self) -> str:
        """Names the entry to an operator."""
        port = "" if self.base_url.port in (80, 443) else f":{self.base_url.port}"
        return f"{self.model} at {self.base_url.host}{port}"

    @property
    def is_at_openai(self) -> bool:
        return self.base_url.host == OPENAI_URL.host

    @property
    def retirement(self) -> str | None:
        """Says when OpenAI retires this model. Azure keeps a schedule of its own."""
        return None if self.api_type == "azure" else retirement_notice(self.model, system_clock().date())

    def with_model(self, model: str) -> Self:
        """Another model at the same endpoint, without the settings that suit only this one."""
        own = dict.fromkeys(("azure_deployment", "price", "reasoning_effort"))
        return self.model_copy(update=own | {"model": model})


def read_model_list(folder: ShopFolder, warn: Callable[[str], object] = log.warning) -> list[Entry]:
    """The entries that can be called, in order. With none, no model is contacted."""
    path = next(file for file in (folder.path / FILE_NAME, Path.cwd() / FILE_NAME, PACKAGED) if file.exists())
    filled = (
        _filled(item, folder.environment, f"{path}, entry {number}", warn)
        for number, item in enumerate(_read_items(path), start=1)
    )
    entries = [entry for entry in filled if entry]
    sources = [(str(path), entry) for entry in entries] + [
        (f"shop.toml, agents.{agent}.model", entry) for agent, entry in unlisted(folder, entries).items()
    ]
    for source, entry in sources:
        if entry.is_at_openai and entry.retirement:
            warn(f"{source}: {entry.retirement}.")
    return entries


def unlisted(folder: ShopFolder, entries: Sequence[Entry]) -> dict[str, Entry]:
    """By agent, each model that no entry names. The first entry's server is asked for it."""
    listed = {entry.model for entry in entries}
    return {
        name: entries[0].with_model(agent.model)
        for name, agent in folder.settings.agents.items()
        if entries and agent.model and agent.model not in listed
    }


def _read_items(path: Path) -> list[Any]:
    try:
        data = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{path}, line {error.lineno}, column {error.colno}: not JSON. {error.msg}."
        ) from None
    except UnicodeError:
        raise ConfigError(f"{path}: cannot be read. Save it as UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}.") from None
    if isinstance(data, dict):
        data = data["config_list"] if list(data) == ["config_list"] else [data]
    if not isinstance(data, list) or not all(isinstance(item, dict) for item in data):
        raise ConfigError(f'{path}: must be a list of entries, such as [{{"model": "{SUCCESSOR}"}}].')
    return data


def _filled(
    item: dict[str, Any], environment: Mapping[str, str], source: str, warn: Callable[[str], object]
) -> Entry | None:
    """The entry with its URL and key. None if it needs a key and has none."""
    given = {name: value for name, value in item.items() if name not in _IGNORED and value not in (None, "")}
    # Else a misspelled "model" would be reported as missing.
    if unknown := given.keys() - {*Entry.model_fields, "azure_endpoint"}:
        raise ConfigError(f"{source}: {json.dumps(min(unknown))} is not a known key. Check its spelling.")
    entry = validated(Entry, given, source)
    home = _url("OPENAI_BASE_URL", environment) or OPENAI_URL
    url = entry.base_url
    if "base_url" not in entry.model_fields_set:
        url = (_url("AZURE_OPENAI_ENDPOINT", environment) if entry.api_type == "azure" else None) or home
    if entry.api_type == "azure" and url.host == OPENAI_URL.host:
        raise ConfigError(
            f'{source}: an Azure entry needs "base_url", such as "https://NAME.openai.azure.com".'
        )
    key = _key(entry, environment, is_at_home=url.host in (OPENAI_URL.host, home.host))
    if key and not (key.isascii() and key.isprintable()):
        raise ConfigError(
            f"{source}: its key holds a curly quote or another stray character. Paste it again."
        )
    if not key and entry.api_key_env:
        warn(f"{source}: left out, as {entry.api_key_env} holds no key. Set it in .env.")
        return None
    entry = entry.model_copy(update={"base_url": url, "api_key": SecretStr(key) if key else None})
    return entry if key or not entry.is_at_openai else None


def _key(entry: Entry, environment: Mapping[str, str], *, is_at_home: bool) -> str | None:
    """The first key that is not a placeholder. `is_at_home` means at OpenAI or at OPENAI_BASE_URL."""
    keys = [entry.api_key.get_secret_value() if entry.api_key else ""]
    if entry.api_key_env:
        keys.append(environment.get(entry.api_key_env, ""))
    else:
        if entry.api_type == "azure":
            keys.append(environment.get("AZURE_OPENAI_API_KEY", ""))
        shared = environment.get("OPENAI_API_KEY", "")
        # The variable may hold any vendor's key. One that OpenAI issued is not handed to another vendor.
        if is_at_home or not _ISSUED_BY_OPENAI.search(shared):
            keys.append(shared)
    return next((key for key in map(str.strip, keys) if not _PLACEHOLDER.fullmatch(key)), None)


def _url(variable: str, environment: Mapping[str, str]) -> HttpUrl | None:
    try:
        return HttpUrl(environment[variable]) if variable in environment else None
    except ValueError:
        raise ConfigError(f"{variable} is not a URL. It should look like http://127.0.0.1:11434/v1") from None
