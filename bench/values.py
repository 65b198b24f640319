"""Reading dates and amounts takes linear time on hostile text, and a large memory is searched quickly."""

import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from kotonia.home import Home, memory
from kotonia.text.dates import due_date
from kotonia.text.values import unsupported

TODAY = date(2026, 12, 1)
SMALL, LARGE = 25_000, 100_000
MOST_GROWTH = 8  # for four times the text: linear is 4, quadratic 16
UNITS = [
    "Please pay $5 by Friday. ",
    "1",
    "1,",
    "$1",
    "\n ",
    "一",
    "1万",
    "one ",
    "due 1/2/27 ",
    "1日",
    "Mon ",
    "ア",
]


def seconds(work: Callable[[], object], repeats: int = 2) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def check(text: str) -> None:
    due_date(text, TODAY)
    unsupported("Pay Acme $5 by Friday 4 December at 3pm.", text, TODAY)


def main() -> int:
    worst = 0.0
    for unit in UNITS:
        small, large = (seconds(partial(check, (unit * size)[:size])) for size in (SMALL, LARGE))
        worst = max(worst, large / small)
        print(f"{unit!r:30} {large:.2f} s for {LARGE:,} characters, {large / small:.1f} x that for {SMALL:,}")
    with tempfile.TemporaryDirectory() as folder:
        facts = (f"- Contact {n} works at firm{n % 977} and is 友人の{n}番." for n in range(20_000))
        Path(folder, "MEMORY.md").write_text("\n".join(facts), encoding="utf-8")
        search = partial(memory.relevant, Home(Path(folder)), "A contact at firm5 writes. " * 50, 200, len)
        first, later = seconds(search, 1), seconds(search)
    print(f"20,000 facts: {first:.2f} s for a run's first mail, {1000 * later:.1f} ms for each further one")
    return int(worst > MOST_GROWTH or later > first / 10)


if __name__ == "__main__":
    sys.exit(main())
