"""Adding to config.toml."""

from collections.abc import Mapping

import tomlkit

from kotonia.home.config import parse_config
from kotonia.home.files import read_text
from kotonia.home.paths import Home


def with_table(home: Home, table: Mapping[str, object]) -> str:
    """The file's text, checked. The table goes at the end, so that every line and comment stays as it was written."""
    text = f"{read_text(home.config).rstrip()}\n\n{tomlkit.dumps(table)}"
    parse_config(text, home)
    return text
