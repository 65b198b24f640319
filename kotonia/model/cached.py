"""A model whose answers are kept in a file, by prompt."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from kotonia.model.lazy import LazyModel
from kotonia.model.protocol import Message, Model, Question

log = logging.getLogger(__name__)

Asked = TypeVar("Asked")


class CachedModel(LazyModel):
    """Keeps scores and lines. `generate` goes to the model each time."""

    def __init__(self, model: Model, file: Path) -> None:
        super().__init__(lambda: model)
        self._file = file
        self._prefix: Sequence[Message] | None = None
        self._known: dict[str, Any] = {}
        with suppress(OSError):
            for line in file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a crash can leave half a line
                    self._known.update([json.loads(line)])

    def prepare(self, prefix: Sequence[Message]) -> None:
        self._prefix = prefix  # evaluated only if an answer is missing

    def score(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        return self.score_each([Question(messages, options)])[0]

    def score_each(self, questions: Sequence[Question]) -> list[list[float]]:
        return self._answers(questions, [digest(self.name, *each) for each in questions], super().score_each)

    def line_each(self, prompts: Sequence[Sequence[Message]], *, max_tokens: int) -> list[str]:
        keys, ask = [digest(self.name, each, [str(max_tokens)]) for each in prompts], super().line_each
        return self._answers(prompts, keys, lambda missing: ask(missing, max_tokens=max_tokens))

    def _answers(self, asked: Sequence[Asked], keys: list[str], ask: Callable[[list[Asked]], list[Any]]) -> list[Any]:
        if missing := {key: each for key, each in zip(keys, asked, strict=True) if key not in self._known}:
            if self._prefix:
                super().prepare(self._prefix)
            new = dict(zip(missing, ask(list(missing.values())), strict=True))
            self._known |= new
            try:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with self._file.open("a", encoding="utf-8") as file:
                    file.writelines(f"\n{json.dumps(pair)}" for pair in new.items())
            except OSError as error:  # a cache that cannot be written only costs time
                log.debug("Cannot keep the model's answers: %s", error)
        return [self._known[key] for key in keys]


def digest(model_name: str, messages: Sequence[Message], options: Sequence[str]) -> str:
    asked = [model_name, [(message.role, message.content) for message in messages], list(options)]
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:24]
