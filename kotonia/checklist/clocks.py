"""The clock times that a line may name, against which the model's times are checked."""

import re
from collections.abc import Iterable
from datetime import time
from typing import NamedTuple

from kotonia.text.dates.names import FLAGS
from kotonia.text.dates.times import find_times, with_minutes
from kotonia.text.numbers import NUMBER, blank, value_of

_DOTTED = re.compile(r"(?<![\d$£€.])([01]?\d|2[0-3])[.h]([0-5]\d)(?!\d|\.\d)")  # e.g. 9.30
_LOOSE = re.compile(rf"\b(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5][05])\b|{NUMBER}", FLAGS)  # e.g. 0520


class Clock(NamedTuple):
    start: int
    times: tuple[time, ...]  # both halves of the day, unless the line says which
    is_certain: bool  # a bare number may be no time at all

    def among(self, written: Iterable[time]) -> time | None:
        return next((at for at in written if at in self.times), None)

    def is_like(self, at: time) -> bool:
        """In either half of the day."""
        return (at.hour % 12, at.minute) == (self.times[0].hour % 12, self.times[0].minute)


def in_digits(words: str) -> str:
    """With "half nine" and "9.30" as 9:30, and "at 9" as "at 9:00". A small model drops the minutes of those."""
    words = with_minutes(_DOTTED.sub(r"\1:\2", words))
    for found in reversed(find_times(words)):
        if words[found.start].isalpha() and words[found.start].isascii() and found.times[0].minute:
            words = f"{words[: found.start]}{_spelled(found.times)}{words[found.end :]}"
    return words


def clocks_in(words: str) -> list[Clock]:
    """In the order of the line, which is `in_digits`."""
    certain = find_times(words)
    found = [Clock(each.start, each.times, True) for each in certain]
    for match in _LOOSE.finditer(blank(words, [(each.start, each.end) for each in certain])):
        if match["hour"]:
            found.append(Clock(match.start(), (time(int(match["hour"]), int(match["minute"])),), False))
        elif (hour := value_of(match[0])) in range(25):
            hours = (int(hour) % 12, int(hour) % 12 + 12) if 0 < hour <= 12 else (int(hour) % 24,)
            found.append(Clock(match.start(), tuple(map(time, hours)), False))
    return sorted(found)


def has_clock(words: str) -> bool:
    """Certainly, or as four digits."""
    words = in_digits(words)
    return bool(find_times(words)) or any(match["hour"] for match in _LOOSE.finditer(words))


def _spelled(times: tuple[time, ...]) -> str:
    return f"{times[0].hour}:{times[0].minute:02}" if len(times) > 1 else f"{times[0]:%H:%M}"
