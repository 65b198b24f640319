"""A conversation whose last answer is a list of labelled lines, which the model writes one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from kotonia.model.protocol import Message, Question
from kotonia.trust import defuse

YES_NO = (" Yes", " No")


@dataclass(frozen=True)
class Page:
    turns: tuple[Message, ...]
    lines: tuple[str, ...] = ()  # of the answer, so far

    def written(self, lines: dict[str, str]) -> Self:
        return replace(self, lines=(*self.lines, *(f"{label}: {defuse(value)}" for label, value in lines.items())))

    def asking(self, label: str) -> list[Message]:
        return [*self.turns, Message("assistant", "\n".join([*self.lines, f"{label}:"]))]

    def question(self, label: str, options: Sequence[str] = YES_NO) -> Question:
        return Question(self.asking(label), options)
