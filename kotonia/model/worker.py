"""llama.cpp in a child process. Native code can die of a signal, and only a parent can say so."""

import os
import pickle
import pkgutil
import resource
import signal
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from typing import IO, Any

from kotonia import progress
from kotonia.errors import CrashError, ModelError, ModelUnavailableError
from kotonia.text.words import has

COMMAND = (sys.executable, "-P", "-m", "kotonia.model.worker")
_NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1", "GGML_DISABLE_VULKAN": "1"}
_ANSWER = b"="  # comes before each answer; any other byte is a sign of life
_ASKED_TO_STOP = (-signal.SIGTERM, -signal.SIGHUP, -signal.SIGINT)
_FULL = ("out of memory", "outofdevicememory", "alloc_failed", "bad_alloc", "failed to allocate", "allocation failed")


class Worker:
    """Without `gpu`, the child cannot see one: llama.cpp opens every device that it sees, even for the CPU."""

    def __init__(self, *, gpu: bool = False) -> None:
        # On an abort, ggml would attach a debugger.
        environment = os.environ | {"GGML_NO_BACKTRACE": "1"} | ({} if gpu else _NO_GPU)
        try:
            self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the child)
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, stderr=self._log, env=environment)
        except OSError as error:
            raise ModelUnavailableError(f"Cannot start a process for the model: {error.strerror}.") from error
        self.close = weakref.finalize(self, _end, self._child, self._log)

    @property
    def alive(self) -> bool:
        return self.close.alive

    def call(self, name: str, *arguments: object, **keywords: object) -> Any:
        """`name` is a function, as in "package.module:function", or a method of the object that was made."""
        return self._exchange((False, name, arguments, keywords))

    def make(self, name: str, *arguments: object, **keywords: object) -> None:
        """Make an object that stays in the child."""
        self._exchange((True, name, arguments, keywords))

    def _exchange(self, request: object) -> Any:
        child = self._child
        assert child.stdin and child.stdout
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            while child.stdout.read(1) not in (_ANSWER, b""):
                progress.beat()
            result, error = pickle.load(child.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise self._why_it_ended() from None
        except BaseException:  # after Ctrl-C, the answer that is under way would be taken for the next one
            self.close()
            raise
        if error:
            raise error
        return result

    def _why_it_ended(self) -> ModelError:
        """Its last words are searched but never shown, since they can quote a prompt."""
        status = self._child.wait()
        self._log.seek(0)
        words = self._log.read()[-4000:].decode(errors="replace")
        self.close()
        if status in _ASKED_TO_STOP:
            return ModelUnavailableError("Something stopped the model's process.")
        how = f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
        full = has(words, *_FULL)
        return CrashError(how, -status, out_of_memory=full or status == -signal.SIGKILL)


def _end(child: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    with suppress(BrokenPipeError), log, child:
        child.kill()


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the answers
    os.environ[progress.PIPE_VARIABLE] = str(answers.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with the parent gone, the next sign of life is the last
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold mail, and be as large as the model
    made = None
    while True:
        try:
            keep, name, arguments, keywords = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        result, failure = None, None
        try:
            result = (_function(name) if ":" in name else getattr(made, name))(*arguments, **keywords)
        except Exception as error:
            failure = error
        if keep:
            made, result = result, None
        answers.write(_ANSWER + pickle.dumps((result, failure)))
        answers.flush()


def _function(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelUnavailableError(f"llama-cpp-python does not load, so install it again: {error}") from error


if __name__ == "__main__":
    _serve()
