"""Signs of life from a run, for the daemon that watches it and for any run that waits for it."""

import contextlib
import os
from collections.abc import Callable, Iterator

PIPE_VARIABLE = "KOTONIA_PROGRESS_FD"

Show = Callable[[str, int, int], None]  # for a person who watches: what is being done, how many so far, and of how many

_touched: list[int] = []


def unseen(name: str, done: int, total: int) -> None:
    """The `Show` for when nobody watches."""


def beat() -> None:
    """Call after each real step: a message fetched, a batch of tokens, a push."""
    with contextlib.suppress(OSError):
        if pipe := os.environ.get(PIPE_VARIABLE):
            os.write(int(pipe), b".")
        for file in _touched:
            os.utime(file)


def has_daemon() -> bool:
    return PIPE_VARIABLE in os.environ


@contextlib.contextmanager
def touching(file: int) -> Iterator[None]:
    """Each beat sets the modification time of this open file."""
    _touched.append(file)
    try:
        yield
    finally:
        _touched.remove(file)
