"""Finds a shop's folder, and reads what every command needs from it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dotenv import dotenv_values

from support_bot.config.paths import data_folder
from support_bot.config.settings import Settings, read_toml, validated
from support_bot.errors import ConfigError

DEMO = Path(__file__).parent.parent / "shop" / "demo"


@dataclass(frozen=True, repr=False)
class ShopFolder:
    path: Path
    settings: Settings
    # The environment, over the shop's .env, over the current folder's. It holds secrets.
    environment: dict[str, str]

    @classmethod
    def find(cls, given: Path | str | None = None) -> Self:
        local = _dotenv(Path.cwd())
        named = given or os.environ.get("SUPPORT_BOT_SHOP") or local.get("SUPPORT_BOT_SHOP")
        default = Path.cwd() if Path("shop.toml").is_file() else DEMO
        path = Path(named or default)
        file = path / "shop.toml"
        if not file.is_file():
            raise ConfigError(f"{path} holds no shop.toml. Make a shop there with: support-bot init {path}")
        exported = {name: value for name, value in os.environ.items() if value}
        settings = validated(Settings, read_toml(file), file)
        return cls(path.resolve(), settings, local | _dotenv(path) | exported)

    @property
    def is_packaged_demo(self) -> bool:
        return self.path == DEMO.resolve()

    @property
    def database_url(self) -> str:
        if url := self.environment.get("SUPPORT_BOT_DATABASE_URL"):
            return url
        return f"sqlite:///{self.own_database}"

    @property
    def own_database(self) -> Path:
        return data_folder() / "demo.db" if self.is_packaged_demo else self.path / "support.db"

    @property
    def encoder_name(self) -> str | None:
        name = self.environment.get("SUPPORT_BOT_ENCODER") or self.settings.encoder
        return str(self.path / name) if name and (self.path / name).is_dir() else name


def _dotenv(folder: Path) -> dict[str, str]:
    try:
        values = dotenv_values(folder / ".env", encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise ConfigError(f"{folder / '.env'}: cannot be read. Save it as UTF-8.") from error
    return {name: value for name, value in values.items() if value}
