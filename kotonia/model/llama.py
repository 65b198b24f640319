"""A GGUF model in this process."""

import codecs
import json
import logging
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from llama_cpp.llama_grammar import json_schema_to_gbnf

from kotonia.errors import ModelError
from kotonia.home.config.model import ModelConfig
from kotonia.model import gpu, prefixes
from kotonia.model.download import current_model
from kotonia.model.engine import Engine
from kotonia.model.protocol import Message, Question
from kotonia.model.sequences import common_start
from kotonia.model.template import ChatTemplate

log = logging.getLogger(__name__)


class LlamaModel:
    def __init__(self, config: ModelConfig) -> None:
        path = config.path or current_model()
        try:
            self._engine = _load(path, config)
            if not (template := self._engine.chat_template()):
                self.close()
                raise ModelError("it has no chat template, so it is not an instruction model")
            self._template = ChatTemplate(template, *self._engine.marks())
        except ModelError as error:
            fix = "Run `kotonia model pull --force`, or correct model.path in config.toml."
            raise ModelError(f"Cannot load the model {path}: {error}. {fix}") from error
        self._tokenize = lru_cache(512)(self._engine.tokenize)
        self.name = f"{path.resolve().stem} ({path.stat().st_size} bytes)"
        self.context = self._engine.context
        self.warning = None
        if config.gpu_layers and not self._engine.gpu_layers and gpu.back_ends():
            self.warning = (
                "The model runs on the CPU, because the GPU is full or out of reach. `kotonia doctor` says more; "
                "gpu_layers = 0 under [model] says that you want it so."
            )
        log.info("Loaded %s: %d of %d layers on the GPU.", path.name, self._engine.gpu_layers, self._engine.layers)

    @property
    def tokens(self) -> int:
        return self._engine.sequences.evaluated

    def count(self, text: str) -> int:
        return len(self._engine.tokenize(text))

    def prepare(self, prefix: Sequence[Message]) -> None:
        one, other = (self.encode([*prefix, Message("user", text)]) for text in "AB")
        tokens, sequences = one[: common_start(one, other)], self._engine.sequences
        if sequences.is_pinned(tokens):
            return
        if self._engine.gpu_layers:
            sequences.pin(tokens)
        else:
            prefixes.resume(sequences, self.name, tokens)

    def score(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        return self.score_each([Question(messages, options)])[0]

    def score_each(self, questions: Sequence[Question]) -> list[list[float]]:
        split = [self._split(question) for question in questions]
        scores = {}
        for number, logits in self._engine.evaluate([prompt for prompt, _ in split]):
            top = logits.max()
            total = top + np.log(np.exp(logits - top).sum())
            if not np.isfinite(total):
                raise ModelError("The model's weights are damaged. Run `kotonia model pull --force`.")
            scores[number] = [float(logits[token] - total) for token in split[number][1]]
        self._engine.sequences.prune()
        return [scores[number] for number in range(len(questions))]

    def line_each(self, prompts: Sequence[Sequence[Message]], *, max_tokens: int) -> list[str]:
        lines = self._engine.lines([self.encode(messages) for messages in prompts], max_tokens)
        return [line.decode(errors="ignore").strip() for line in lines]

    def generate(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        schema: dict[str, Any] | None = None,
        temperature: float = 0.0,
    ) -> Iterator[str]:
        grammar = json_schema_to_gbnf(json.dumps(schema)) if schema else None
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")  # a token can end inside a character
        for piece in self._engine.sample(self.encode(messages), max_tokens, grammar, temperature):
            if text := decoder.decode(piece):
                yield text

    def encode(self, messages: Sequence[Message]) -> list[int]:
        pieces = self._template.pieces(messages)
        tokens = [token for text, own in pieces for token in self._tokenize(text, special=own)]
        start = self._engine.start()
        return tokens if tokens[: len(start)] == start else start + tokens

    def close(self) -> None:
        self._engine.close()

    def _split(self, question: Question) -> tuple[list[int], list[int]]:
        """The tokens that all the answers share, and the next of each.

        An option is tokenized with its prompt: alone, SentencePiece would start every one with the same space.
        """
        *turns, last = question.messages
        if last.role != "assistant":
            turns, last = [*turns, last], Message("assistant", "")
        answers = [self.encode([*turns, Message("assistant", last.content + option)]) for option in question.options]
        shared = min(common_start(answers[0], answer[:-1]) for answer in answers)
        return answers[0][:shared], [answer[shared] for answer in answers]


def _load(path: Path, config: ModelConfig) -> Engine:
    if not path.is_file():
        raise ModelError("there is no such file")
    threads = config.threads or _cores()
    if config.gpu_layers and llama_cpp.llama_supports_gpu_offload():
        try:
            return Engine(path, context=config.context, gpu_layers=config.gpu_layers, threads=threads)
        except ModelError as error:
            log.warning("The model did not load on the GPU, which may be full (%s). Trying the CPU.", error)
    return Engine(path, context=config.context, gpu_layers=0, threads=threads)


def _cores() -> int:
    """Physical cores that this process may use. llama.cpp gains nothing from a core's second thread."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    files = [Path(topology.format(cpu)) for cpu in os.sched_getaffinity(0)]
    return len({file.read_text() if file.exists() else file for file in files})
