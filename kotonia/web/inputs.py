"""The files that `verify-urls` is given."""

import sys
from collections.abc import Iterable
from pathlib import Path

from kotonia.errors import ConfigError
from kotonia.text.charsets import decode
from kotonia.text.urls import extract_urls
from kotonia.trust import Untrusted, line

MAX_BYTES = 20_000_000


def urls_in_files(paths: Iterable[Path]) -> dict[str, str]:
    """Each URL, with the name of the first file that holds it. `-` is standard input."""
    origins: dict[str, str] = {}
    for path in paths:
        name = "stdin" if str(path) == "-" else line(Untrusted(str(path)))
        for url in extract_urls(_read(path, name)):
            origins.setdefault(url, name)
    return origins


def _read(path: Path, name: str) -> str:
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read {name}: {error.strerror}. Name a Markdown or text file.") from error
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{name} is over {MAX_BYTES // 10**6} MB. Split it.")
    text = decode(data, None)
    if "\0" in text[:1000] or text.startswith(("%PDF", "{\\rtf")):
        raise ConfigError(f"{name} is not plain text. Save it as Markdown or text, in UTF-8.")
    return text
