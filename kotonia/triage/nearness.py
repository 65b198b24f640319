"""How near in meaning a mail's gist is to a rule. The embedding model errs on other mail than the language model."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kotonia.errors import ModelError
from kotonia.model.embedder import open_embedder
from kotonia.triage.topics import ORDINARY
from kotonia.trust import Untrusted

log = logging.getLogger(__name__)

_EVEN, _SCALE = 0.115, 20.0  # the lead in cosine that says nothing either way, and what makes log-odds of the rest


class Nearness:
    """Without the embedding model, every answer is 0."""

    def __init__(self) -> None:
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._broken = False

    def between(self, gist: Untrusted, topic: str) -> float:
        """Some topics are near to all mail, so only the lead over ordinary mail counts."""
        texts = [topic, gist.raw, *(mail["gist"] for mail in ORDINARY)]
        if not (gist and self._embed([text for text in texts if text not in self._vectors])):
            return 0.0
        own, *ordinary = (float(self._vectors[text] @ self._vectors[topic]) for text in texts[1:])
        return _SCALE * (own - sum(ordinary) / len(ordinary) - _EVEN)

    def _embed(self, texts: Sequence[str]) -> bool:
        try:
            if self._broken or not (embedder := open_embedder()):
                return False
            self._vectors |= zip(texts, embedder.embed(texts), strict=True)
        except ModelError as error:
            log.warning("Mail is judged by the language model alone. %s", error)
            self._broken = True
        return not self._broken
