"""A rule as the model is asked about it. Each is read alone and cached, so editing one recomputes no other."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from kotonia.cards import prompt
from kotonia.home import cache_folder
from kotonia.model import Message, Model
from kotonia.model.cached import CachedModel
from kotonia.model.page import Page
from kotonia.trust import Untrusted

SURE = 3.0  # the log-odds from which a reading is used.

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Wish:
    wants_routine: bool  # it asks for advertising, newsletters or receipts
    usual: float  # the log-odds that the model gives ordinary mail


def read_wishes(topics: Sequence[str], model: Model, prefix: Sequence[Message]) -> dict[str, Wish]:
    """`prefix` is the one under which mail is read."""
    model = CachedModel(model, cache_folder() / "answers" / "rules.jsonl")
    model.prepare(_page("").turns[:-1])
    routine = prompt.odds(model, [_page(topic).question("Advertising or receipts") for topic in topics])
    model.prepare(prefix)
    pages = [_ordinary(prefix, **mail) for mail in _WORDS["ordinary"]]
    odds = prompt.odds(model, [page.about("wish", topic) for topic in topics for page in pages])
    usual = [median(odds[at : at + len(pages)]) for at in range(0, len(odds), len(pages))]
    return {topic: Wish(sure >= SURE, bias) for topic, sure, bias in zip(topics, routine, usual, strict=True)}


def _ordinary(prefix: Sequence[Message], email: str, gist: str, kind: str) -> prompt.MailPage:
    lines = {"Quote": email.splitlines()[-1], "In short": gist, "Kind": kind, "Action needed": "No"}
    return prompt.showing(prefix, Untrusted(email)).written(lines)


def _page(line: str) -> Page:
    return Page.taught(_WORDS["instruction"], [(each["line"], each["answer"]) for each in _WORDS["examples"]], line)
