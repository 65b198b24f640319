"""KV caches of prompt prefixes, kept on disk. A CPU would spend many seconds on one at every run."""

import contextlib
import hashlib
import os
import zlib
from pathlib import Path

import llama_cpp

from kotonia.home import cache_folder
from kotonia.model.sequences import Sequences

ROOM = 2_500_000_000  # bytes. A checklist, triage and chat have about 50 prefixes, of 5 to 150 MB


def resume(sequences: Sequences, model_name: str, tokens: list[int]) -> None:
    """Pin `tokens`: from disk if they are there, else by evaluating and saving them."""
    key = hashlib.sha256(repr((model_name, llama_cpp.__version__, tokens)).encode()).hexdigest()[:24]
    path = cache_folder() / "prefixes" / key
    state = None
    with contextlib.suppress(OSError):
        saved = path.read_bytes()
        if saved[:4] == _checksum(saved[4:]):  # a crash can leave half a file
            state = saved[4:]
            path.touch()
    place = sequences.pin(tokens, state)
    if not state:
        with contextlib.suppress(OSError):  # a cache that cannot be written only costs time
            _save(path, sequences.snapshot(place))


def _save(path: Path, state: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_bytes(_checksum(state) + state)
    used = 0
    for each in sorted(path.parent.iterdir(), key=os.path.getmtime, reverse=True):
        used += each.stat().st_size
        if used > ROOM:
            each.unlink()


def _checksum(state: bytes) -> bytes:
    return zlib.crc32(state).to_bytes(4)
