"""Signs of life from a run to the daemon that watches it."""

import contextlib
import os

PIPE_VARIABLE = "KOTONIA_PROGRESS_FD"


def beat() -> None:
    """Call after each real step: a message fetched, a batch of tokens, a push. Without a daemon it does nothing."""
    if pipe := os.environ.get(PIPE_VARIABLE):
        with contextlib.suppress(OSError):
            os.write(int(pipe), b".")
