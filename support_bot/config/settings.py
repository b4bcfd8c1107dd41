"""shop.toml, and every limit that it can change."""

import re
import tomllib
from datetime import date
from decimal import Decimal
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from support_bot.config.connectors import ConnectorTables
from support_bot.errors import ConfigError

Amount = Annotated[Decimal, Field(ge=0)]
Count = Annotated[int, Field(ge=0)]
Currency = Annotated[str, BeforeValidator(lambda code: str(code).upper()), Field(pattern="^[A-Z]{3}$")]


class Table(BaseModel, extra="forbid", frozen=True):
    """A misspelled key is an error: a limit that is silently ignored gives money away."""


class Holiday(Table, frozen=True):
    """Orders placed between the first two dates can go back until the third."""

    placed_from: date
    placed_to: date
    return_by: date


class Returns(Table, frozen=True):
    # With no window given, the bot states none, and returns and refunds go to staff.
    window_days: Count | None = None
    # Stands in for the delivery date, counted from shipping, when the shop's data has none.
    transit_days: Count = 7
    # With none given, staff are asked to send instructions.
    address: str = ""
    # Taken once from the refund of a return that is not the shop's fault.
    fee: Amount = Decimal(0)
    # Words that the customer must affirm, such as "unworn, with its tags".
    condition: str = ""
    exchanges: bool = False
    replacements: bool = True
    # How long a fault can be claimed. Past the return window, the claim goes to staff.
    warranty_days: Count | None = None
    holiday: Holiday | None = None


class Orders(Table, frozen=True):
    edits: bool = True
    # An order that has not shipped after this long is stuck.
    dispatch_days: PositiveInt = 7


class Limits(Table, frozen=True):
    approval_above: Amount = Decimal(100)
    approval_days: PositiveInt = 30
    hand_off_above: Amount = Decimal(500)
    daily_total: Amount = Decimal(1000)
    approval_hours: PositiveFloat = 72
    idle_minutes: PositiveFloat = 30
    message_characters: PositiveInt = 20_000
    guesses_per_conversation: PositiveInt = 5
    guesses_per_day: PositiveInt = 20
    hand_offs: Count = 3
    troubleshooting_steps: PositiveInt = 3
    tool_errors: PositiveInt = 3
    retention_days: PositiveInt = 365


class ModelLimits(Table, frozen=True):
    deadline_seconds: PositiveFloat = 15
    calls_per_turn: PositiveInt = 4
    conversation_tokens: Count = 30_000
    customer_daily_tokens: Count = 100_000
    shop_daily_tokens: Count = 2_000_000


class AgentModel(Table, frozen=True):
    model: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None


class Specialist(Table, frozen=True):
    instructions: str
    examples: Annotated[list[str], Field(min_length=3)]
    # Topics or article ids. With none, the specialist searches every article.
    articles: list[str] = []


def _origin(text: object) -> str:
    """As a browser writes it: in lower case, with no path and no default port."""
    url = HttpUrl(str(text))
    origin = str(url).removesuffix("/")
    if not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
        raise ValueError('Give a site\'s address with no path or wildcard, such as "https://shop.example"')
    return origin


class Server(Table, frozen=True):
    # Where customers and staff reach the server. Links in mail use it.
    public_url: HttpUrl | None = None
    # The sites that may embed the chat, or call the API from a browser.
    allowed_origins: list[Annotated[str, BeforeValidator(_origin)]] = []
    # Whose X-Forwarded-For header is believed.
    trusted_proxies: list[IPvAnyNetwork] = [ip_network("127.0.0.1"), ip_network("::1")]
    body_bytes: PositiveInt = 262_144
    # Each of these is for a minute, in one worker.
    messages_per_conversation: PositiveInt = 120
    messages_per_address: PositiveInt = 240
    conversations_per_address: PositiveInt = 30
    requests_per_address: PositiveInt = 1200
    # How many turns one worker lets wait on the model. Any more get the plain reply.
    model_calls_at_once: PositiveInt = 128
    signed_in_hours: PositiveFloat = 24
    color: Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")] = "#2450d8"
    starters: list[str] = [
        "Where is my order?",
        "I'd like to return something",
        "How long does shipping take?",
    ]


class Staff(Table, frozen=True):
    # How long a sign-in to the console lasts.
    session_hours: Annotated[float, Field(gt=0, le=8760)] = 168
    # After this long away from the console, a member is mailed about what has come in. 0 sends no such mail.
    away_minutes: Annotated[float, Field(ge=0, le=525_600)] = 15
    upload_megabytes: PositiveInt = 100


class Settings(Table, ConnectorTables, frozen=True):
    name: str = "the shop"
    currency: Currency = "USD"
    time_zone: ZoneInfo = ZoneInfo("UTC")
    tone: str = "warm and brief"
    # With none given, the bot promises no response time.
    response_hours: PositiveInt | None = None
    # Serves orders.csv and products.csv from the shop folder, and only pretends to change them.
    demo: bool = False
    # Things to try, which chat shows at the start.
    suggestions: list[str] = []
    encoder: str | None = None
    extensions: list[str] = []
    returns: Returns = Returns()
    orders: Orders = Orders()
    limits: Limits = Limits()
    model: ModelLimits = ModelLimits()
    server: Server = Server()
    staff: Staff = Staff()
    agents: dict[str, AgentModel] = {}
    specialists: dict[Annotated[str, Field(pattern="^[a-z][a-z0-9_]*$")], Specialist] = {}


Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ConfigError(f"{path}: {error}") from error


def validated(model: type[Model], data: object, source: object) -> Model:
    """Validates settings, or says in one line what is wrong with the first that fails."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise ConfigError(f"{source}: {first_fault(error)}") from None


def first_fault(error: ValidationError) -> str:
    """Leaves out the value, which may be a secret."""
    # A misspelled key also leaves the right one missing, and is the more useful thing to hear of.
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f'"{place}" is not a known key. Check its spelling.'
    if fault["type"] == "zoneinfo_str":
        return f'{place}: {fault["msg"]}. Give a name such as "Europe/London".'
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}." if place else f"{message}."
