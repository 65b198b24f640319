"""config.toml: one module for each group of tables, and errors that name the key and the fix."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from datetime import UTC, tzinfo
from typing import Any, Literal, get_args
from zoneinfo import ZoneInfo

import tzlocal
from pydantic import Field, ValidationError, field_validator

from kotonia.errors import ConfigError
from kotonia.home.config.accounts import Account
from kotonia.home.config.base import HomePath, Table
from kotonia.home.config.model import ModelConfig
from kotonia.home.config.notify import DaemonConfig, NotifyConfig
from kotonia.home.config.web import ResearchConfig, WebConfig
from kotonia.home.files import read_text
from kotonia.home.paths import Home
from kotonia.text.folding import narrow

_TOML_PIECE = re.compile(
    r"""(?P<verbatim> (?s: "{3}.*?"{3,5} | '{3}.*?'{3,5} ) | "(?:[^"\\\n]|\\.)*" | '[^'\n]*' | \#.* )  # as it is
      | [“”＂] (?P<curly>[^“”＂"\n]*) [“”＂"]   # “ja”
      | [‘’] (?P<single>[^‘’'\n]*) [‘’']        # ‘ja’
      | (?P<remark> ＃.* | ^```.* )             # a full-width comment, or a fence copied from the manual
      | [^\x00-\x7f]                            # ＝
    """,
    re.MULTILINE | re.VERBOSE,
)


class Config(Table):
    timezone: str | None = Field(None, description='An IANA name such as "Asia/Tokyo". Default: the machine\'s.')
    language: Literal["en", "ja"] = Field("en", description="The language of summaries and answers.")
    look_back_days: float = Field(1, ge=0, le=36500, description="How far back a folder's first run reads.")
    catch_up_days: int = Field(30, ge=0, le=3650, description="How far back older mail is read, with no alerts.")
    calendar_file: HomePath | None = Field(None, description="An iCalendar file that each run keeps up to date.")
    retention_days: int = Field(0, ge=0, le=36500, description="Forget stored mail after this long; 0 keeps it.")
    accounts: tuple[Account, ...] = ()
    model: ModelConfig = ModelConfig()
    notify: NotifyConfig = NotifyConfig()
    daemon: DaemonConfig = DaemonConfig()
    web: WebConfig = WebConfig()
    research: ResearchConfig = ResearchConfig()

    @property
    def zone(self) -> tzinfo:
        try:
            return ZoneInfo(self.timezone) if self.timezone else tzlocal.get_localzone()
        except (KeyError, ValueError):  # a machine with no usable zone of its own
            return UTC

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError('not a known time zone; use a name such as "Europe/London"') from None
        return name

    @field_validator("accounts")
    @classmethod
    def _distinct_names(cls, accounts: tuple[Account, ...]) -> tuple[Account, ...]:
        if len({account.name.casefold() for account in accounts}) < len(accounts):
            raise ValueError("two accounts have the same name; rename one")
        return accounts


def load_config(home: Home) -> Config:
    return parse_config(read_text(home.config) if home.config.exists() else "", home)


def parse_config(text: str, home: Home) -> Config:
    try:
        return Config.model_validate(tomllib.loads(_plain(text)), context={"home": home.root})
    except tomllib.TOMLDecodeError as error:
        hint = 'Each line is key = value, with text in "quotes".'
        raise ConfigError(f"{home.config} is not valid TOML: {error}. {hint}") from None
    except RecursionError:
        raise ConfigError(f"{home.config} nests its brackets too deeply. Look for a stray [ or {{.") from None
    except ValidationError as error:
        problems = "; ".join(_explain(problem) for problem in error.errors())
        raise ConfigError(f"{home.config}: {problems}.") from None
    except ValueError:
        raise ConfigError(f"{home.config} holds a number with thousands of digits. Shorten it.") from None


def _plain(text: str) -> str:
    """Full-width characters and curly quotes as TOML wants them. Quoted text stays as it is."""

    def respell(piece: re.Match[str]) -> str:
        forms = {"verbatim": "{}", "curly": '"{}"', "single": "'{}'", "remark": "#{}"}
        return forms[piece.lastgroup].format(piece[piece.lastgroup]) if piece.lastgroup else narrow(piece[0])

    return _TOML_PIECE.sub(respell, text)


def table_of(annotation: Any) -> type[Table] | None:
    """The table that a key of this type holds, alone, optionally or in a list."""
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Table)), None)


def _explain(problem: Mapping[str, Any]) -> str:
    where = problem["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in where).lstrip(".")
    if problem["type"] == "missing":
        return f"{key} is missing; add it"
    if problem["type"] == "tuple_type":
        return f'{key} must be a list: write it as ["a", "b"], or a table\'s heading as [[{key}]]'
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg'].removeprefix('Value error, ')}"
    table: type[Table] = Config
    for part in where[:-1]:
        if part in table.model_fields:
            table = table_of(table.model_fields[part].annotation) or table
    if where[-1] in Config.model_fields:
        return f"{key} is in the wrong place; move it to the top of the file, above the first [table]"
    if secret := [name for name in table.model_fields if name.startswith(f"{where[-1]}_")]:
        return f"{key} is not a known key; use {' or '.join(secret)}"
    close = difflib.get_close_matches(str(where[-1]), table.model_fields, 1)
    return f"{key} is not a known key; " + (f"rename it to {close[0]}" if close else "remove it")
