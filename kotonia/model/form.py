"""A conversation whose last answer is a list of labelled lines, which the model writes one at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from kotonia.model.protocol import Message, Model, Question
from kotonia.trust import defuse

YES_NO = (" Yes", " No")


@dataclass(frozen=True)
class Form:
    turns: tuple[Message, ...]
    lines: tuple[str, ...] = ()  # of the answer, so far

    @classmethod
    def taught(cls, instruction: str, examples: Iterable[Sequence[str]], text: str) -> Self:
        """A form for `text`, after examples that are each a text and its answer."""
        turns = [Message("system", instruction)]
        for example, answer in examples:
            turns += [Message("user", example), Message("assistant", answer)]
        return cls((*turns, Message("user", text)))

    def prepared(self, model: Model) -> Self:
        """Tell the model that all but the last turn will come again."""
        model.prepare(self.turns[:-1])
        return self

    def odds(self, model: Model, label: str) -> float:
        """The log-odds of Yes."""
        ((yes, no),) = model.score_each([self.question(label)])
        return yes - no

    def written(self, lines: dict[str, str]) -> Self:
        return replace(self, lines=(*self.lines, *(f"{label}: {defuse(value)}" for label, value in lines.items())))

    def asking(self, label: str, start: str = "") -> list[Message]:
        """`start` is the beginning of the answer."""
        last = f"{label}: {defuse(start)}" if start else f"{label}:"
        return [*self.turns, Message("assistant", "\n".join([*self.lines, last]))]

    def question(self, label: str, options: Sequence[str] = YES_NO) -> Question:
        return Question(self.asking(label), options)
