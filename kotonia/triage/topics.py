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
from kotonia.model.form import Form
from kotonia.text.sentences import is_japanese, sentences
from kotonia.trust import Untrusted

SURE = 3.0  # the log-odds from which a reading is used.
MOST_CASES, _CASE_TOKENS, _ABOUT_TOKENS = 5, 80, 12
_TYPES = {
    "bill": "owed",
    "request": "ask",
    "booking": "event",
    "refund": "credit",
    "price": "price",
    "scam": "phishing",
}

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
ORDINARY: list[dict[str, str]] = WORDS["ordinary"]

About = frozenset[str]  # the types of fact that a line names, "phishing", and "other" for the rest


@dataclass(frozen=True)
class TopicReading:
    about: About
    wants_routine: bool  # it asks for advertising, newsletters or receipts
    usual: float  # the log-odds that the model gives ordinary mail
    cases: tuple[str, ...] = ()  # of a rule that names several


def read_topics(topics: Sequence[str], model: Model, prefix: Sequence[Message]) -> dict[str, TopicReading]:
    """`prefix` is the one under which mail is read."""
    model = _cached(model)
    _form("routine", "").prepared(model)
    routine = prompt.odds(model, [_form("routine", topic).question("Advertising or receipts") for topic in topics])
    cases, abouts = _cases(topics, model), _abouts(topics, model)
    model.prepare(prefix)
    forms = [_ordinary(prefix, **mail) for mail in ORDINARY]
    odds = prompt.odds(model, [form.about("fits", topic) for topic in topics for form in forms])
    usual = [median(odds[at : at + len(forms)]) for at in range(0, len(odds), len(forms))]
    read = zip(topics, abouts, routine, usual, strict=True)
    return {topic: TopicReading(about, sure >= SURE, bias, cases.get(topic, ())) for topic, about, sure, bias in read}


def names_phishing(topics: Sequence[str], model: Model) -> bool:
    return bool(topics) and any("phishing" in about for about in _abouts(topics, _cached(model)))


def _cached(model: Model) -> Model:
    return CachedModel(model, cache_folder() / "answers" / "rules.jsonl")


def _abouts(topics: Sequence[str], model: Model) -> list[About]:
    _form("about", "").prepared(model)
    lines = model.line_each([_form("about", topic).asking("About") for topic in topics], max_tokens=_ABOUT_TOKENS)
    return [frozenset(_TYPES.get(word.strip(" ."), "other") for word in line.lower().split(",")) for line in lines]


def _cases(topics: Sequence[str], model: Model) -> dict[str, tuple[str, ...]]:
    """A small model matches "A, or B" poorly with a mail that is only B.

    It turns a later sentence's exception into a case, and garbles Japanese, so it is shown neither.
    """
    first = {topic: sentence for topic in topics if not is_japanese(topic) for sentence in sentences(topic)[:1]}
    _form("cases", "").prepared(model)
    lines = model.line_each([_form("cases", each).asking("Cases") for each in first.values()], max_tokens=_CASE_TOKENS)
    found = {}
    for topic, line in zip(first, lines, strict=True):
        cases = tuple(case.strip(" .") for case in line.split(";") if case.strip(" ."))
        if 1 < len(cases) <= MOST_CASES:
            found[topic] = cases
    return found


def _ordinary(prefix: Sequence[Message], email: str, gist: str, kind: str) -> prompt.MailForm:
    lines = {"Quote": email.splitlines()[-1], "In short": gist, "Kind": kind, "Action needed": "No"}
    return prompt.showing(prefix, Untrusted(email)).written(lines)


def _form(name: str, line: str) -> Form:
    return Form.taught(WORDS[name]["instruction"], WORDS[name]["examples"], line)
