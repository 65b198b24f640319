"""What is gathered beside the text while one message or page is read, and the time that this may take."""

import os
import time

from kotonia.text.mail import Hidden
from kotonia.trust import Untrusted
from kotonia.trust.unicode import strip_invisible

MAX_TEXT = 200_000  # characters of visible text
MAX_SECONDS = 3.0  # of processor time, so that a busy machine reads the same as an idle one
_MAX_SAMPLES = 40
_MAX_SAMPLE = 300


class Reading:
    def __init__(self) -> None:
        self.hidden: list[Hidden] = []
        self.hidden_chars = 0
        self.problems: list[str] = []
        self.incomplete = False
        self._deadline = _clock() + MAX_SECONDS

    @property
    def seconds_left(self) -> float:
        return self._deadline - _clock()

    def hide(self, reason: str, text: str) -> None:
        """Count text that the reader cannot see, and keep a sample."""
        if flat := " ".join(text.split()):
            self.hidden_chars += len(flat)
            if len(self.hidden) < _MAX_SAMPLES:
                self.hidden.append(Hidden(reason, Untrusted(strip_invisible(flat[:_MAX_SAMPLE]))))

    def clean(self, text: str) -> str:
        """Text without the characters that draw nothing, which count as hidden."""
        text = text.replace("\r\n", "\n")
        shown = strip_invisible(text)
        if removed := len(text) - len(shown):
            self.hidden_chars += removed
            # Tag characters are an invisible copy of ASCII, so they can spell a whole message.
            tags = "".join(chr(ord(c) - 0xE0000) for c in text if "\U000e0020" <= c <= "\U000e007e")
            sample = Hidden("invisible characters", Untrusted(tags[:_MAX_SAMPLE]))
            if sample not in self.hidden and len(self.hidden) < _MAX_SAMPLES:
                self.hidden.append(sample)
        return shown

    def limit(self, text: str) -> str:
        if len(text) > MAX_TEXT:
            self.fail(f"The text is longer than {MAX_TEXT:,} characters; the rest was not read.")
        return text[:MAX_TEXT]

    def note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def fail(self, problem: str) -> None:
        """A problem that leaves part of the body unread."""
        self.note(problem)
        self.incomplete = True


def _clock() -> float:
    times = os.times()
    return time.thread_time() + times.children_user + times.children_system
