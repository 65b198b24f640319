"""Chat's served tools. What they return goes to another program's model, so it is fenced and has no codes."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from kotonia.agent.context import Context
from kotonia.agent.run import turn
from kotonia.agent.tools import TOOLS
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.model import open_model
from kotonia.store import items, search
from kotonia.store.db import Db, connect
from kotonia.text.codes import codes_anywhere, masked
from kotonia.text.links import without_paths
from kotonia.trust import QuietToken, Untrusted, defang, fence, inert

NAMES = sorted(name for name, tool in TOOLS.items() if tool.served)

_ARGUMENTS: dict[str, dict[str, Any]] = {  # by a command's usage
    "": {},
    "WORDS": {"query": Annotated[str, Field(min_length=1, max_length=1000)]},
    "ID": {"id": Annotated[int, Field(ge=1, lt=10**12, description="The number in brackets on a list's line.")]},
    "[DAYS]": {"days": Annotated[int, Field(7, ge=1, le=366)]},
}


def description(name: str) -> str:
    return f"In the owner's mail: {TOOLS[name].meaning}."


def arguments_of(name: str) -> type[BaseModel]:
    _, _, usage = TOOLS[name].command.partition(" ")
    return create_model(name, __config__=ConfigDict(extra="forbid"), **_ARGUMENTS[usage])


def call(home: Home, name: str, arguments: dict[str, Any]) -> str:
    """Raises a KotoniaError that says what was wrong with the call."""
    if name not in NAMES:
        raise ConfigError(f"There is no such tool. There are: {', '.join(NAMES)}.")
    try:
        values = arguments_of(name).model_validate(arguments).model_dump().values()
    except ValidationError as error:
        raise ConfigError("; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())) from None
    config = load_config(home)
    with connect(home.database) as db:
        setting = db, home, config, open_model(config.model), datetime.now(config.zone), QuietToken(), config.language
        ctx = Context(*setting, unattended=False, origin="mcp", is_seen=False)
        results = list(turn(ctx, " ".join([f"/{name}", *map(str, values)])))
        codes = _codes(db, [number for result in results for number in result.cited])
    text = defang(without_paths(masked("\n".join(inert(result.text) for result in results), codes)))
    if any(result.state == "failed" for result in results):
        raise ConfigError(text)
    return fence(Untrusted(text), "mail")


def _codes(db: Db, cited: list[int]) -> list[str]:
    """Of the mail that is cited, and of the earlier mail of its items."""
    related = items.mail_ids(db, *(item.id for number in cited for item in items.find(db, number)))
    return [code for stored in search.load(db, {*cited, *related}) for code in codes_anywhere(stored.mail)]
