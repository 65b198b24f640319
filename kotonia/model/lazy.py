"""A model that costs nothing until it is used."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from kotonia.home.config.model import ModelConfig
from kotonia.model.protocol import Message, Model, Question


class LazyModel:
    """Loads at first use, and again at the first use after `close`."""

    def __init__(self, loader: Callable[[], Model]) -> None:
        self._loader = loader
        self._model: Model | None = None
        self._spent = 0

    def load(self) -> Model:
        if self._model is None:
            self._model = self._loader()
        return self._model

    @property
    def name(self) -> str:
        return self.load().name

    @property
    def context(self) -> int:
        return self.load().context

    @property
    def tokens(self) -> int:
        return self._spent + (self._model.tokens if self._model else 0)

    def count(self, text: str) -> int:
        return self.load().count(text)

    def prepare(self, prefix: Sequence[Message]) -> None:
        self.load().prepare(prefix)

    def score(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        return self.load().score(messages, options)

    def score_each(self, questions: Sequence[Question]) -> list[list[float]]:
        return self.load().score_each(questions) if questions else []

    def line_each(self, prompts: Sequence[Sequence[Message]], *, max_tokens: int) -> list[str]:
        return self.load().line_each(prompts, max_tokens=max_tokens) if prompts else []

    def generate(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        schema: dict[str, Any] | None = None,
        temperature: float = 0.0,
    ) -> Iterator[str]:
        return self.load().generate(messages, max_tokens=max_tokens, schema=schema, temperature=temperature)

    def close(self) -> None:
        if self._model:
            self._spent, model, self._model = self.tokens, self._model, None
            model.close()


def open_model(config: ModelConfig) -> LazyModel:
    def loader() -> Model:
        # Imported here because llama_cpp alone takes most of an idle run's second.
        if config.url:
            from kotonia.model.server import ServerModel

            return ServerModel(config)
        from kotonia.model.llama import LlamaModel

        return LlamaModel(config)

    return LazyModel(loader)
