"""Progress bars. Rich is loaded only when there is progress to show, and someone to see it."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from kotonia.progress import Show

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_ESTIMATED_OVER = 1800  # seconds; on a CPU one step can take a minute


@contextmanager
def bars() -> Iterator[Show]:
    """One for each name."""
    tasks: dict[str, TaskID] = {}

    @cache
    def display() -> "Progress":
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

        from kotonia.cli.console import err

        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        made = Progress(
            *columns, TimeRemainingColumn(), console=err, transient=True, speed_estimate_period=_ESTIMATED_OVER
        )
        return stack.enter_context(made)

    def show(name: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            if name not in tasks:
                tasks[name] = display().add_task(name, completed=done)
            display().update(tasks[name], completed=done, total=total)

    with ExitStack() as stack:
        yield show


def counted(name: str, ids: list[int]) -> Iterator[int]:
    """Each of them, under a bar."""
    with bars() as show:
        for done, each in enumerate(ids):
            show(name, done, len(ids))
            yield each
