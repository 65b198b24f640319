"""One daemon for each home. The locked file also tells `kotonia status` about it."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.lock import open_lock, try_lock
from kotonia.store.db import moment

_NAME = "daemon.lock"


@dataclass(frozen=True)
class Running:
    pid: int | None = None
    next_run: datetime | None = None  # None during a run


@contextlib.contextmanager
def hold(home: Home) -> Iterator[int]:
    with open_lock(home.root / _NAME) as file:
        handle = file.fileno()
        for _ in range(10):  # `running` holds it for an instant
            if try_lock(handle):
                break
            time.sleep(0.05)
        else:
            pid = (running(home) or Running()).pid
            raise ConfigError(f"A daemon already runs for {home.root} (process {pid}). Stop that one first.")
        announce(handle, None)
        yield handle


def announce(handle: int, next_run: datetime | None) -> None:
    """Overwritten in place and padded, so that it needs no free space and no reader finds it empty."""
    record = json.dumps([os.getpid(), next_run.timestamp() if next_run else None])
    with contextlib.suppress(OSError):
        os.pwrite(handle, record.ljust(64).encode(), 0)


def running(home: Home) -> Running | None:
    try:
        with (home.root / _NAME).open() as file:
            if try_lock(file.fileno(), shared=True):
                return None
            pid, next_run = json.load(file)
    except FileNotFoundError:
        return None
    except ValueError:
        return Running()
    return Running(pid, moment(next_run) if next_run else None)
