"""Output for people."""

from collections.abc import Iterable, Sequence

from rich.console import Console

# Markup, emoji codes and highlighting are off, so that text stays text.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Table

    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*("" if cell is None else str(cell) for cell in row))
    out.print(grid, soft_wrap=False)
