"""What Kotonia says about the checklist, in both of its languages."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_FORMS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class Words(NamedTuple):
    en: str
    ja: str

    def to(self, language: str) -> str:
        return self.ja if language == "ja" else self.en


def say(name: str, *values: object) -> Words:
    """The form of that name in words.toml, with its blanks filled."""
    english, japanese = _FORMS[name]
    filled = [_both(value) for value in values]
    return Words(english.format(*(each.en for each in filled)), japanese.format(*(each.ja for each in filled)))


def listed(parts: Iterable[object], marks: tuple[str, str] = ("; ", "。")) -> Words:
    """Empty parts are left out."""
    kept = [_both(part) for part in parts if part]
    return Words(marks[0].join(each.en for each in kept), marks[1].join(each.ja for each in kept))


def _both(value: object) -> Words:
    return value if isinstance(value, Words) else Words(str(value), str(value))
