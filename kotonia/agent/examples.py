"""How well a request fits each tool's examples, and which of them are nearest.

Two requests are alike by their runs of letters, which survive a typo, and by their meaning if the embedder is there.
The fit is a ridge regression on that likeness.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kotonia.agent.tool import Tool
from kotonia.agent.tools import TOOLS
from kotonia.home import cache_folder
from kotonia.model.download import ENCODER
from kotonia.model.embedder import Embedder

LETTERS, MEANING, RIDGE = 0.5, 0.3, 0.2

Numbers = NDArray[np.float32]


class Example(NamedTuple):
    tool: Tool
    before: str  # the request that it follows, if any
    request: str
    arguments: str


class Examples:
    def __init__(self, embedder: Embedder | None) -> None:
        self.tools, self._embedder = [each for each in TOOLS.values() if each.examples], embedder
        self._all = []
        for tool in self.tools:
            for text, arguments in tool.examples.items():
                before, _, request = text.rpartition("\n")
                self._all.append(Example(tool, before, request, arguments))
        texts = [each.request for each in self._all]
        self._runs = [_runs(each) for each in texts]
        vectors = _embedded(embedder, texts) if embedder else None
        if vectors is not None:
            self._mean = vectors.mean(axis=0)  # what all requests share says nothing of the tool
            self._vectors = self._centred(vectors)
        wanted = np.array([[each.tool is tool for tool in self.tools] for each in self._all], np.float32)
        self._weights = np.linalg.solve(self._likeness(texts, vectors) + RIDGE * np.eye(len(texts)), wanted)

    def read(self, text: str) -> tuple[dict[Tool, float], list[Example]]:
        """Each tool's fit, from about 0 to 1, and the examples with the nearest first."""
        (likeness,) = self._likeness([text], self._embedder.embed([text]) if self._embedder else None)
        fits = dict(zip(self.tools, map(float, likeness @ self._weights), strict=True))
        return fits, [self._all[row] for row in np.argsort(-likeness.round(3), kind="stable")]

    def _likeness(self, texts: Sequence[str], vectors: Numbers | None) -> Numbers:
        rows = []
        for runs in map(_runs, texts):
            rows.append([LETTERS * len(runs & each) / (len(runs) * len(each)) ** 0.5 for each in self._runs])
        by_meaning = 0 if vectors is None else MEANING * self._centred(vectors) @ self._vectors.T
        return np.array(np.array(rows) + by_meaning, np.float32)

    def _centred(self, vectors: Numbers) -> Numbers:
        centred: Numbers = vectors - self._mean
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        return centred


@cache
def shipped(embedder: Embedder | None) -> Examples:
    return Examples(embedder)


def _runs(text: str) -> set[str]:
    """A Japanese character says about as much as three letters."""
    text = f" {text.lower()} "
    return {
        text[at : at + n] for at in range(len(text)) for n in ((3, 4, 5) if text[at : at + 2].isascii() else (1, 2, 3))
    }


def _embedded(embedder: Embedder, texts: Sequence[str]) -> Numbers:
    """Kept in the cache folder, since making them takes some seconds."""
    file = cache_folder() / f"examples-{hashlib.sha256(repr([ENCODER, *texts]).encode()).hexdigest()[:16]}.npy"
    with suppress(OSError, ValueError, EOFError):  # missing, or half written
        kept: Numbers = np.load(file)
        return kept
    vectors = embedder.embed(texts)
    with suppress(OSError):
        np.save(file, vectors)
    return vectors
