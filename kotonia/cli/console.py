"""Output for people."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console

_FOLDED_ROWS = 100  # Rich takes a millisecond to fold a row to the screen's width

# Markup, emoji codes and highlighting are off, so that text stays text.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    if len(cells) > _FOLDED_ROWS:
        widths = [max(map(cell_len, column)) for column in zip(headings, *cells, strict=True)]
        out.out("\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in [headings, *cells]))
        return
    from rich.table import Table

    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in cells:
        grid.add_row(*row)
    out.print(grid, soft_wrap=False)
