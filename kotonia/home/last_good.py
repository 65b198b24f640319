"""A bad edit must not stop the agent: the last config and checklist that worked stand in for it."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from kotonia.errors import ConfigError
from kotonia.home.checklist import Checklist, parse_checklist
from kotonia.home.config import Config, parse_config
from kotonia.home.files import read_text, write_private
from kotonia.home.paths import Home

T = TypeVar("T")


def load(home: Home) -> tuple[Config, Checklist, dict[str, str | None]]:
    """Also gives each file's mistake, or None. Raises only if a file is bad and never was good."""
    config, config_problem = load_config(home)
    checklist, checklist_problem = _load(home.checklist, lambda text: _checklist(text, home))
    return config, checklist, {home.config.name: config_problem, home.checklist.name: checklist_problem}


def load_config(home: Home) -> tuple[Config, str | None]:
    if not home.config.exists() and not _copy_of(home.config).exists():
        return Config(), None
    return _load(home.config, lambda text: parse_config(text, home))


def _checklist(text: str, home: Home) -> Checklist:
    checklist = parse_checklist(text)
    if not (checklist.rules or checklist.exact or checklist.tasks):
        raise ConfigError(f'{home.checklist} has no items, so nothing would alert. Begin each with "- ".')
    return checklist


def _load(path: Path, parse: Callable[[str], T]) -> tuple[T, str | None]:
    copy = _copy_of(path)
    try:
        text = read_text(path)
        value = parse(text)
    except ConfigError as error:
        try:
            return parse(read_text(copy)), f"{error} Until then, the last good version is used."
        except ConfigError:
            raise error from None
    with contextlib.suppress(OSError):  # a full disk is reported by the database
        if not copy.exists() or copy.read_bytes() != text.encode():
            write_private(copy, text)
    return value, None


def _copy_of(path: Path) -> Path:
    return path.parent / ".last-good" / path.name
