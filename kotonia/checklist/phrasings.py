"""Matching an item against the table of documented phrasings."""

import re
import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kotonia.text.folding import narrow
from kotonia.text.sentences import sentences

TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
EDGES = " ,.:;!-–—、。"

_EXCEPTION = re.compile(rf"(?:^| )(?:{'|'.join(TABLE['exceptions'])}) ", re.IGNORECASE)  # e.g. unless it …
# e.g. subject:"**SPAM**"
_SUBJECT = re.compile(r'((?:subject|件名): ?(?:["“「][^"”」]*["”」]|[*\[(【][^ `]*))', re.IGNORECASE)
# [a@b.example](mailto:a@b.example), <a@b.example>
_LINKED_ADDRESS = re.compile(r"\[([^\[\]]*)\]\(mailto:[^()]*\)|<([^<>@ ]+@[^<> ]+)>")
# *urgent*, but not *@b.example
_EMPHASIS = re.compile(r"(?<![^ ])([*_])(?=\w)([^*_@]+)(?<=[\w.:])\1(?![\w@])")
# **, `, __ and the backslash of \$
_MARKS = re.compile(r"\*\*|`|(?<!\w)__|__(?!\w)|\\(?=[*_\[\]$.])")


class Lead(NamedTuple):
    """What an item's documented opening, or its Japanese ending, says."""

    rest: str  # of the item
    ignore: bool = False
    absolute: bool = False  # always, or never
    urgent: bool = False


def blank_in(forms: Iterable[str], text: str) -> str | None:
    """The words that stand for {} in the first form that the whole text fits."""
    found = (_pattern(form).fullmatch(text.strip(EDGES)) for form in forms)
    return next((match[1].strip(EDGES) for match in found if match), None)


def is_one_of(forms: Iterable[str], text: str) -> bool:
    return text.strip(EDGES).casefold() in map(_comparable, forms)


def read_lead(text: str) -> Lead | None:
    """`text` is `plain`."""
    text, marked = take_urgency(text)
    for name, forms in TABLE["leads"].items():
        if rest := blank_in(forms, text):
            ignore = name in ("ignore", "never")
            if ignore and text.startswith(rest) and sentences(rest)[1:]:
                return None  # an ending silences its own sentence alone
            return Lead(rest, ignore, name in ("always", "never"), (marked or name == "urgent") and not ignore)
    return None


def take_urgency(text: str) -> tuple[str, bool]:
    """The text less a mark such as "Urgent:", and whether it had one."""
    unmarked = blank_in(TABLE["urgent_marks"], text)
    return unmarked or text.strip(EDGES), bool(unmarked)


def take_exception(text: str) -> tuple[str, str]:
    """The words before and after "unless" or the like."""
    if (at := text.find(TABLE["exception_ja"][:3])) >= 0 and (japanese := blank_in([TABLE["exception_ja"]], text[at:])):
        return text[:at].strip(EDGES), japanese
    before, _, aside = text.rpartition(" (")
    if before and aside.endswith(")") and _EXCEPTION.match(aside):
        text = f"{before} {aside[:-1]}"
    head, *tail = _EXCEPTION.split(text, maxsplit=1)
    return head.strip(EDGES), "".join(tail).strip(EDGES)


def heading_kind(text: str) -> str | None:
    return next((kind for kind, forms in TABLE["headings"].items() if is_one_of(forms, text)), None)


def is_short(text: str) -> bool:
    """Whether it has at most two words. Japanese has no spaces, and its grammar is in hiragana."""
    return len(text.split()) <= 2 and not any("ぁ" <= each <= "ん" and each != "の" for each in text)


def plain(text: str) -> str:
    """Without Markdown's emphasis and links, and with full-width letters as plain ones."""
    return _around_subjects(narrow(text), _without_markup)


@cache
def _comparable(form: str) -> str:
    return plain(form).strip(EDGES).casefold()


@cache
def _pattern(form: str) -> re.Pattern[str]:
    """A colon may follow an opening, as in "Ignore: surveys"."""
    before, after = (re.escape(part) for part in form.split("{}"))
    return re.compile(before.replace(r"\ ", ":? ") + f"(.+){after}(?:ください)?", re.IGNORECASE)


def _around_subjects(text: str, change: Callable[[str], str]) -> str:
    """Changing subject:"**SPAM**" would make it match other mail."""
    pieces = _SUBJECT.split(text)
    pieces[::2] = map(change, pieces[::2])
    return " ".join("".join(pieces).split())


def _without_markup(text: str) -> str:
    text = _LINKED_ADDRESS.sub(r"\1\2", text)
    text = _EMPHASIS.sub(r"\2", text)
    return _MARKS.sub("", text)
