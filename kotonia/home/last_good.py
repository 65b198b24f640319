"""A bad edit must not stop the agent: the last config and checklist that worked stand in for it."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from kotonia.errors import ConfigError
from kotonia.home.config import Config, parse_config
from kotonia.home.files import read_text, write_private
from kotonia.home.paths import Home

T = TypeVar("T")


def load_config(home: Home) -> tuple[Config, str | None]:
    if not home.config.exists() and not _copy_of(home.config).exists():
        return Config(), None

    def checked(text: str) -> Config:
        config = parse_config(text, home)
        if not config.model_fields_set and (last := _parsed(_copy_of(home.config), home)) and last.model_fields_set:
            raise ConfigError(f'{home.config} has been emptied. Put its settings back, or at least language = "en".')
        return config

    return load(home.config, checked)


def config_of_last_run(home: Home) -> Config | None:
    """Any command may have seen an edit since, and so replaced the last good copy."""
    return _parsed(_copy_of(home.config).with_suffix(".run"), home)


def note_run(home: Home) -> None:
    copy = _copy_of(home.config)
    with contextlib.suppress(ConfigError):
        _keep(copy.with_suffix(".run"), read_text(copy))


def load(path: Path, parse: Callable[[str], T]) -> tuple[T, str | None]:
    """Also gives the file's mistake, or None. Raises only if it is bad and never was good."""
    copy = _copy_of(path)
    try:
        text = read_text(path)
        value = parse(text)
    except ConfigError as error:
        try:
            return parse(read_text(copy)), f"{error} Until then, the last good version is used."
        except ConfigError:
            raise error from None
    _keep(copy, text)
    return value, None


def _keep(copy: Path, text: str) -> None:
    with contextlib.suppress(OSError):  # a full disk is reported by the database
        if not copy.exists() or copy.read_bytes() != text.encode():
            write_private(copy, text)


def _parsed(copy: Path, home: Home) -> Config | None:
    try:
        return parse_config(read_text(copy), home)
    except ConfigError:
        return None


def _copy_of(path: Path) -> Path:
    return path.parent / ".last-good" / path.name
