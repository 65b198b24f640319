"""A command in a process of its own, which dies with the daemon and is killed when it makes no progress."""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO

from kotonia.daemon import systemd
from kotonia.progress import PIPE_VARIABLE

KEPT = 65536  # bytes from the end of each output
TIME_TO_EXIT = 3  # seconds that a child has, after SIGTERM

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl  # looked up here, because little is safe between fork and exec


@dataclass(frozen=True)
class Ended:
    status: int | None  # negative for a signal; None if the daemon stopped it
    stdout: str
    stderr: str


def run(command: Sequence[str], stall: float, stopping: Callable[[], bool]) -> Ended:
    """Wait for the command, and pass on its log. `stall` is in seconds, and time suspended does not count."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb", buffering=0) as beats:
        try:
            child = _start(command, writing)
        finally:
            os.close(writing)
        with child:
            try:
                return _watch(child, beats, stall, stopping)
            finally:
                _end(child)


def _start(command: Sequence[str], beats: int) -> subprocess.Popen[bytes]:
    parent = os.getpid()

    def die_with_parent() -> None:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

    environment = {name: value for name, value in os.environ.items() if name not in systemd.VARIABLES}
    return subprocess.Popen(
        command,
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        pass_fds=[beats],
        env=environment | {PIPE_VARIABLE: str(beats)},
        process_group=0,
        preexec_fn=die_with_parent,
    )


def _watch(child: subprocess.Popen[bytes], beats: IO[bytes], stall: float, stopping: Callable[[], bool]) -> Ended:
    assert child.stdout and child.stderr
    heard = {child.stdout: b"", child.stderr: b"", beats: b""}
    pipes, alive = list(heard), time.monotonic()
    while pipes and not stopping() and time.monotonic() - alive < stall:
        ready = select.select(pipes, [], [], 0.2)[0]
        if not ready and child.poll() is not None:
            break  # something that it started holds a pipe open
        for pipe in ready:
            data = pipe.read(KEPT)
            heard[pipe] = (heard[pipe] + data)[-KEPT:]
            if not data:
                pipes.remove(pipe)
            elif pipe is beats:
                alive = time.monotonic()
                systemd.notify("WATCHDOG=1")  # systemd would ignore the child's own
            elif pipe is child.stderr:
                with contextlib.suppress(OSError):  # the log may be a file on a full disk
                    os.write(sys.stderr.fileno(), data)
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(0 if pipes else stall)
    stdout, stderr = (heard[pipe].decode(errors="replace") for pipe in (child.stdout, child.stderr))
    return Ended(child.returncode, stdout, stderr)


def _end(child: subprocess.Popen[bytes]) -> None:
    """The whole group goes, so that a hung password command or PDF reader is not left behind."""
    if child.poll() is None:
        child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(TIME_TO_EXIT)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
