"""One run at a time in each home."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kotonia import progress
from kotonia.errors import ConfigError
from kotonia.home.lock import open_lock, try_lock
from kotonia.home.paths import Home

STALLED = 600  # seconds for which a run that holds the lock may show no progress


@contextmanager
def alone(home: Home) -> Iterator[None]:
    """Wait for any other run, as long as it makes progress. Each of its steps touches the locked file."""
    with open_lock(home.root / "run.lock") as file:
        _take(file.fileno())
        with suppress(OSError):  # a full disk is reported by the database
            os.pwrite(file.fileno(), b"%-12d" % os.getpid(), 0)
        with progress.touching(file.fileno()):
            yield


def _take(lock: int) -> None:
    touched, since = None, time.monotonic()
    while not try_lock(lock):
        if touched != (touched := os.fstat(lock).st_mtime_ns):
            since = time.monotonic()
        elif time.monotonic() - since > STALLED:
            holder = os.pread(lock, 12, 0).decode(errors="replace").strip() or "unknown"
            raise ConfigError(
                f"Another run (process {holder}) has made no progress for {STALLED / 60:g} minutes, and no mail is "
                "checked while it lasts. If you stopped it with Ctrl-Z, resume it; else kill it."
            )
        progress.beat()
        time.sleep(0.2)
