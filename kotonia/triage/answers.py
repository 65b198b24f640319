"""Asking the model about one text, with raw answers kept on disk where the text is not the owner's mail."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kotonia.home import cache_folder
from kotonia.home.files import write_private
from kotonia.model import Message, Model
from kotonia.triage import prompt
from kotonia.trust import Untrusted

log = logging.getLogger(__name__)

SURE = 4.0  # log-odds beyond this say no more, and would let a confident model outweigh everything


@dataclass
class Sitting:
    """One text before the model. It is evaluated once, and its KV cache serves every question."""

    model: Model
    prefix: Sequence[Message]
    text: Untrusted
    facts: Sequence[str] = ()
    keep: bool = False  # each answer is saved as it comes, so that calibration resumes if it is cut off

    @cached_property
    def messages(self) -> list[Message]:
        return [*self.prefix, prompt.showing(self.text, self.facts)]

    def ask(self, question: str, options: Sequence[str]) -> list[float]:
        """The log-probability of each option as the next word after the question."""
        key = _digest(question, options)
        if key not in self.known:
            self.known[key] = self.model.score([*self.messages, Message("assistant", question)], options)
            if self.keep:
                try:
                    write_private(self._file, json.dumps(self.known))
                except OSError as error:  # a cache that cannot be written only costs time
                    log.debug("Cannot keep scores: %s", error)
        return self.known[key]

    def yes(self, question: str) -> float:
        """The log-odds of Yes against No."""
        yes, no = self.ask(question, prompt.YES_NO)
        return max(-SURE, min(SURE, yes - no))

    @cached_property
    def _file(self) -> Path:
        setting = _digest(self.model.name, [message.content for message in self.prefix])
        return cache_folder() / "scores" / setting / f"{_digest(self.text.raw, self.facts)}.json"

    @cached_property
    def known(self) -> dict[str, list[float]]:
        try:
            return dict(json.loads(self._file.read_bytes())) if self.keep else {}
        except (OSError, ValueError):
            return {}


def _digest(text: str, texts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps([text, *texts]).encode()).hexdigest()[:24]
