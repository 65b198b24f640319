"""Text as a vector of its meaning, in any of many languages. It runs on the CPU, beside the language model."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kotonia.model import download
from kotonia.model.worker import Worker


class Embedder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._worker = self._start()
        self.size: int = self._worker.call("size")

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of length 1 for each text."""
        if not self._worker.alive:
            self._worker = self._start()
        rows = np.array(self._worker.call("vectors", texts), np.float32).reshape(-1, self.size)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _start(self) -> Worker:
        worker = Worker()
        worker.make("kotonia.model.embedding_engine:EmbeddingEngine", self._path)
        return worker


def open_embedder() -> Embedder | None:
    """None until its model has been fetched."""
    path = download.location(download.ENCODER)
    return _shared(path.resolve()) if path.is_file() else None


@lru_cache(1)
def _shared(path: Path) -> Embedder:
    """It stays for the life of the process: its weights are mapped from the file, and few of them are touched."""
    return Embedder(path)
