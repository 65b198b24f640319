"""A rule as the model is asked about it. Each is read alone and cached, so editing one recomputes no other."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from kotonia.cards import prompt
from kotonia.home import Home, cache_folder, memory
from kotonia.home.checklist.wording import take_exception
from kotonia.model import Message, Model
from kotonia.model.cached import CachedModel
from kotonia.triage.people import Person
from kotonia.trust import Untrusted

SURE = 3.0  # the log-odds from which a reading is used. Below them the rule is asked as it stands.

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Wish:
    topic: str  # the owner's words, less the exception
    exception: str
    person: Person | None  # all that this person writes is wanted
    wants_routine: bool  # it asks for advertising, newsletters or receipts
    usual: float = 0.0  # the log-odds that the model gives ordinary mail


def read_wishes(topics: Sequence[str], model: Model, home: Home, prefix: Sequence[Message]) -> dict[str, Wish]:
    """`prefix` is the one under which mail is read."""
    model = CachedModel(model, cache_folder() / "answers" / "rules.jsonl")
    model.prepare(_page("").turns[:-1])
    wishes = {topic: _read(topic, model, home) for topic in topics}
    model.prepare(prefix)
    pages = [_ordinary(prefix, **mail) for mail in _WORDS["ordinary"]]
    odds = prompt.odds(model, [page.about("wish", wish.topic) for wish in wishes.values() for page in pages])
    usual = [median(odds[at : at + len(pages)]) for at in range(0, len(odds), len(pages))]
    return {topic: replace(wish, usual=bias) for (topic, wish), bias in zip(wishes.items(), usual, strict=True)}


def _read(about: str, model: Model, home: Home) -> Wish:
    topic, exception = take_exception(about)
    page, person = _page(topic), None
    if _is_sure(model, page, "All mail from a person"):
        name = _copy(model, page.written({"All mail from a person": "Yes"}), "Person", topic)
        person = _person(name, model, home) if name else None
    routine = _is_sure(model, page.written({"All mail from a person": "No"}), "Advertising or receipts")
    # "Offers on train fares. Ignore other offers": the wanted mail would match that exception too.
    return Wish(topic, "" if routine else exception, person, routine)


def _person(name: str, model: Model, home: Home) -> Person:
    notes = [note for note in memory.facts(home) if name.casefold() in note.casefold()][:3]
    noted = " ".join(notes)
    full_name = _copy(model, _page(f"Note: {noted}\nWho is {name}?"), "Full name", noted) if notes else ""
    return Person.of(name, full_name, notes)


def _is_sure(model: Model, page: prompt.Page, label: str) -> bool:
    return prompt.odds(model, [page.question(label)])[0] >= SURE


def _copy(model: Model, page: prompt.Page, label: str, source: str) -> str:
    """The model's answer, if those words are in the source."""
    (answer,) = model.line_each([page.asking(label)], max_tokens=40)
    return answer if answer.casefold() in source.casefold() else ""


def _ordinary(prefix: Sequence[Message], email: str, gist: str, kind: str) -> prompt.Page:
    lines = {"Quote": email.splitlines()[-1], "In short": gist, "Kind": kind, "Action needed": "No"}
    return prompt.showing(prefix, Untrusted(email)).written(lines)


def _page(line: str) -> prompt.Page:
    turns = [Message("system", _WORDS["instruction"])]
    for example in _WORDS["examples"]:
        turns += [Message("user", example["line"]), Message("assistant", example["answer"])]
    return prompt.Page((*turns, Message("user", line)))
