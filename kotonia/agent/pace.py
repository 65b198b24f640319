"""How much the model may be given to read: what its context holds, or on a slow machine what it reads in time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from kotonia.agent.context import Context
from kotonia.store.db import get_state, set_state

SECONDS = 40  # for reading, so that with its plan and its wording an answer takes about a minute
LEAST = 1000  # tokens, however slow it is
ANSWER, RESERVED = 400, 1500  # tokens for the answer, and for that with the instruction and the conversation
_TELLING = 100  # tokens; the time for fewer says little
_SPEED = "reading speed"


@contextmanager
def measured(ctx: Context) -> Iterator[None]:
    """Around a call of a model that is already loaded."""
    tokens, start = ctx.model.tokens, time.perf_counter()
    yield
    if (read := ctx.model.tokens - tokens) >= _TELLING:
        set_state(ctx.db, _SPEED, read / (time.perf_counter() - start))


def room(ctx: Context) -> int:
    """In tokens. It goes in steps, so that a follow-up mostly finds its mail in the model's cache."""
    in_time = int(get_state(ctx.db, _SPEED) or 0) * SECONDS // 500 * 500
    return min(ctx.model.context - RESERVED, max(in_time, LEAST))
