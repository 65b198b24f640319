"""A rule as the model is asked about it. Each is read alone and cached, so editing one recomputes no other."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from kotonia.cards import prompt
from kotonia.home import Home, cache_folder, memory
from kotonia.model import Message, Model
from kotonia.model.cached import CachedModel
from kotonia.triage.people import Person
from kotonia.trust import Untrusted

SURE = 2.0  # the log-odds from which a reading is used. Below them the rule is asked as it stands.

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_CLAUSE = re.compile(r"[^,;.、。]+[,;.、。]*")


@dataclass(frozen=True)
class Wish:
    topic: str  # the owner's words, less the clause with the exception
    exception: str
    person: Person | None  # all that this person writes is wanted
    wants_routine: bool  # it asks for advertising, newsletters or receipts
    usual: float = 0.0  # the log-odds that the model gives ordinary mail


def read_wishes(topics: Sequence[str], model: Model, home: Home, prefix: Sequence[Message]) -> dict[str, Wish]:
    """`prefix` is the one under which mail is read."""
    model = CachedModel(model, cache_folder() / "answers" / "rules.jsonl")
    model.prepare(_page("").turns[:-1])
    wishes = {topic: _take_apart(topic, model, home) for topic in topics}
    model.prepare(prefix)
    pages = [_ordinary(prefix, **mail) for mail in _WORDS["ordinary"]]
    odds = prompt.odds(model, [page.about("wish", wish.topic) for wish in wishes.values() for page in pages])
    usual = [median(odds[at : at + len(pages)]) for at in range(0, len(odds), len(pages))]
    return {topic: replace(wish, usual=bias) for (topic, wish), bias in zip(wishes.items(), usual, strict=True)}


def _take_apart(line: str, model: Model, home: Home) -> Wish:
    page, exception, person = _page(line), "", None
    if _is_sure(model, page, "Rules something out"):
        exception = _copy(model, page.written({"Rules something out": "Yes"}), "Ruled out", line)
    page = page.written({"Rules something out": "Yes" if exception else "No"})
    page = page.written({"Ruled out": exception} if exception else {})
    if _is_sure(model, page, "All mail from a person"):
        name = _copy(model, page.written({"All mail from a person": "Yes"}), "Person", line)
        person = _person(name, model, home) if name else None
    routine = _is_sure(model, page.written({"All mail from a person": "No"}), "Advertising or receipts")
    topic = _without(line, exception)
    return Wish(topic or line, exception if topic else "", person, routine)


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


def _without(line: str, exception: str) -> str:
    """The line less the clauses that hold its exception. A wish cannot begin with one, or be nothing else."""
    if not exception:
        return line
    start = line.casefold().find(exception.casefold())
    clauses = list(_CLAUSE.finditer(line))
    kept = [clause for clause in clauses if clause.end() <= start or clause.start() >= start + len(exception)]
    if kept[:1] != clauses[:1]:  # no comma parts the two
        return line if start else ""
    return "".join(clause[0] for clause in kept).strip(",;.、。 ")


def _page(line: str) -> prompt.Page:
    turns = [Message("system", _WORDS["instruction"])]
    for example in _WORDS["examples"]:
        turns += [Message("user", example["line"]), Message("assistant", example["answer"])]
    return prompt.Page((*turns, Message("user", line)))
