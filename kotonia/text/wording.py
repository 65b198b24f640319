"""What Kotonia says, in both of its languages. Each package keeps its forms in a wording.toml."""

import tomllib
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple


class Words(NamedTuple):
    en: str
    ja: str

    def to(self, language: str) -> str:
        return self.ja if language == "ja" else self.en


class Wording:
    def __init__(self, file: Path) -> None:
        self._forms = tomllib.loads(file.read_text(encoding="utf-8"))

    def __call__(self, name: str, *values: object) -> Words:
        """The form of that name, with its blanks filled."""
        english, japanese = self._forms[name]
        filled = [_both(value) for value in values]
        return Words(english.format(*(each.en for each in filled)), japanese.format(*(each.ja for each in filled)))


def listed(parts: Iterable[object], marks: tuple[str, str] = ("; ", "。")) -> Words:
    """Empty parts are left out."""
    kept = [_both(part) for part in parts if part]
    return Words(marks[0].join(each.en for each in kept), marks[1].join(each.ja for each in kept))


def day(when: date) -> Words:
    return Words(f"{when:%a} {when.day} {when:%b}", f"{when.month}月{when.day}日({'月火水木金土日'[when.weekday()]})")


def money(value: Decimal, currency: str) -> str:
    """$640.00, 41.50 GBP, 8,200 JPY."""
    number = f"{value:,.{0 if currency in ('JPY', 'KRW') else 2}f}"
    return f"{number} {currency}" if currency.isalpha() else f"{currency}{number}"


def _both(value: object) -> Words:
    return value if isinstance(value, Words) else Words(str(value), str(value))
