"""Asking the model about a line. Its answers are kept in the home, so that they hold while no model is there."""

import contextlib
import math
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from kotonia import progress
from kotonia.errors import ModelError
from kotonia.home.files import write_private
from kotonia.model import Model
from kotonia.model.cached import digest
from kotonia.model.form import Form
from kotonia.store import codec

FORMS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))
LIKELY, SURE = 0.5, 0.8  # the chance that an answer needs, and that one needs which could keep mail from the owner
DOUBT = 1 - SURE
HINT = 0.02  # the least chance that is worth another question
_WRITTEN = 60  # tokens in one written answer


class Unanswered(Exception):
    """The answer is not kept, and there is no model to ask."""


@dataclass(frozen=True)
class KeptAnswer:
    value: str | list[float]
    day: date  # "until Friday" counts from here


@dataclass
class Kept:
    model: str
    answers: dict[str, KeptAnswer]


class Answers:
    """With no `file`, nothing is kept. With no `model`, nothing is asked. `days` outlast the file."""

    def __init__(
        self,
        file: Path | None,
        today: date,
        model: Model | None = None,
        days: Mapping[str, str] | None = None,
        show: progress.Show = progress.unseen,
    ) -> None:
        self.show = show
        self._file, self._today, self._model, self._days = file, today, model, days or {}
        self._used: set[str] = set()
        self._kept = Kept("", {})
        self.failure: ModelError | None = None
        with contextlib.suppress(OSError, ValueError):  # without the file, the lines are read again
            self._kept = codec.load(Kept, file.read_text(encoding="utf-8")) if file else self._kept

    @property
    def model_name(self) -> str:
        """Whose answers are kept."""
        return self._kept.model

    @property
    def days(self) -> dict[str, str]:
        """On which each question was first asked."""
        return {key: answer.day.isoformat() for key, answer in self._kept.answers.items()}

    def form(self, name: str, text: str) -> "Filling":
        """One of the forms in questions.toml, to be filled in for this text."""
        blank = FORMS[name]
        return Filling(self, Form.taught(blank["instruction"], blank["examples"], text), blank.get("choices", {}))

    def get(self, form: Form, label: str, ask: Callable[[Model], Any]) -> KeptAnswer:
        self._used.add(key := digest("", form.asking(label), []))
        if key not in self._kept.answers:
            if not self._model or self.failure:
                raise Unanswered
            try:
                self._model.prepare(form.turns[:-1])
                day = date.fromisoformat(self._days[key]) if key in self._days else self._today
                self._kept.answers[key] = KeptAnswer(ask(self._model), day)
                self._kept.model = self._kept.model or self._model.name
            except ModelError as error:
                self.failure = error
                raise Unanswered from error
            self._save()
            progress.beat()
        return self._kept.answers[key]

    def forget_all(self) -> None:
        """The file keeps them until the first new answer."""
        self._kept = Kept("", {})

    def forget_unused(self) -> None:
        if self._kept.answers.keys() - self._used:
            self._kept.answers = {key: answer for key, answer in self._kept.answers.items() if key in self._used}
            self._save()

    def _save(self) -> None:
        if self._file:
            with contextlib.suppress(OSError):  # a full disk is reported by the database
                write_private(self._file, codec.dump(self._kept))


def is_copied(answer: str, source: str) -> bool:
    return all(word.strip(",.") in source.casefold() for word in answer.casefold().split())


@dataclass
class Filling:
    """The model fills it in a line at a time, with its earlier lines in view."""

    answers: Answers
    form: Form
    choices: dict[str, list[str]]
    day: date = date.min  # of the latest answer

    def choose(self, label: str) -> dict[str, float]:
        """The chance of each choice, the likeliest first."""
        question = self.form.question(label, [f" {choice}" for choice in self.choices[label]])
        scores = self._ask(label, lambda model: model.score_each([question])[0])
        weights = [math.exp(score - max(scores)) for score in scores]
        ranked = sorted(zip(self.choices[label], weights, strict=True), key=lambda pair: -pair[1])
        self.form = self.form.written({label: ranked[0][0]})
        return {choice: weight / sum(weights) for choice, weight in ranked}

    def chance_of_none(self, label: str) -> float:
        """Asks for no words, and writes no line."""
        question = self.form.question(label, [" none", " something"])
        return math.exp(self._ask(f"{label} none?", lambda model: model.score_each([question])[0])[0])

    def write(self, label: str, start: str = "") -> str:
        """The answer "none" is empty. `start` is its beginning."""
        prompt = self.form.asking(label, start)
        text: str = start + self._ask(label + start, lambda model: model.line_each([prompt], max_tokens=_WRITTEN)[0])
        self.form = self.form.written({label: text})
        return "" if text.casefold() == "none" else text

    def copy(self, label: str, source: str) -> str:
        """The answer, if its words are in the source."""
        text = self.write(label)
        return text if is_copied(text, source) else ""

    def _ask(self, label: str, ask: Callable[[Model], Any]) -> Any:
        answer = self.answers.get(self.form, label, ask)
        self.day = answer.day
        return answer.value
