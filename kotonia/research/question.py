"""What a research question asks, and about whom. The model reads it, unless it is the documented sentence."""

import re
import tomllib
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from pathlib import Path

from kotonia.errors import ConfigError
from kotonia.model import Model
from kotonia.model.form import Form
from kotonia.text.dates.periods import is_period
from kotonia.text.words import keywords
from kotonia.trust import defuse

FORMS = tomllib.loads(Path(__file__).with_name("forms.toml").read_text(encoding="utf-8"))
MAX_SUBJECTS = 20
MAX_LENGTH = 1000

# The documented ways to ask for research: "look up …", "…を調べて"
_ORDER = re.compile(
    r"^(?:please )?(?:look up|look for|search (?:the web )?for|research|find(?: out)?(?: about)?"
    r"|check(?: for)?|tell me about)\s+"
    r"|(?:を|について)(?:ネットで|ウェブで)?(?:調べ|探し|検索し|教え)て?(?:ください|下さい)?$",
    re.IGNORECASE,
)
_NAME = r"""(?:[A-Z][\w.'-]*(?: [A-Z][\w.'-]*)*|"[^"]+")"""
# The documented sentence: upcoming talks by Ada Byron, Bo Chen and "Salt and Light"
_BY_NAMES = re.compile(rf"(?P<upcoming>[Uu]pcoming )?\w+ by (?P<names>{_NAME}(?:(?:,? and|,) {_NAME})*)")
_QUOTED = re.compile(r'["“「『]([^"”」』]+)["”」』]')  # e.g. "Salt and Light"


@dataclass(frozen=True)
class Subject:
    name: str | None  # None if the question is not about named people or things
    question: str  # the question, about this name alone
    upcoming: bool  # only events from today on are wanted


def split_subjects(question: str, model: Model, today: date) -> list[Subject]:
    """A question about X, Y and Z is three questions."""
    text = _ORDER.sub("", " ".join(question.split()).rstrip(".。?？"))
    if not 0 < len(text) <= MAX_LENGTH:
        raise ConfigError(f"A research question takes 1 to {MAX_LENGTH} characters. Say what to look up.")
    if documented := _BY_NAMES.fullmatch(text):
        names, upcoming = re.findall(_NAME, documented["names"]), bool(documented["upcoming"])
    else:
        form = Form.taught(**FORMS["question"], text=defuse(text)).prepared(model)
        (answer,) = model.line_each([form.asking("Names")], max_tokens=MAX_SUBJECTS * 12)
        names = [name for name in answer.split(";") if not is_period(name.strip(), today)]
        upcoming = form.written({"Names": answer}).odds(model, "Events to come") > 0
    if len(spans := _places(names, text)) > MAX_SUBJECTS:
        raise ConfigError(f"That is {len(spans)} names; the limit is {MAX_SUBJECTS}. Split the question.")
    if not spans:
        return [Subject(None, text, upcoming)]
    before, after = text[: spans[0][0]], text[spans[-1][1] :]
    found = dict.fromkeys(text[start:end].strip('"“”「」『』') for start, end in spans)
    return [Subject(name, f"{before}{name}{after}", upcoming) for name in found]


def _places(names: list[str], text: str) -> list[tuple[int, int]]:
    """Where the names are, with any quotes. Empty if one is not there, or if one between them was left out."""
    spans, end = [], 0
    for name in (name.strip(' "') for name in names):
        if not name or (start := text.lower().find(name.lower(), end)) < 0:
            return []
        end = start + len(name)
        quotes = (each.span() for each in _QUOTED.finditer(text) if each.start() < start < each.end())
        spans.append(next(quotes, (start, end)))
    spans = list(dict.fromkeys(spans))
    return [] if any(keywords(text[one[1] : other[0]]) for one, other in pairwise(spans)) else spans
