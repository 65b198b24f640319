"""Options and output that all commands share."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from kotonia.home import Home
from kotonia.home.config import Config, load_config
from kotonia.store.db import Db, connect

HomeOption = Annotated[
    Path | None, typer.Option("--home", help="The home folder. Default: $KOTONIA_HOME, else ~/.kotonia.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

# Markup, emoji codes and highlighting are off, so that text stays text.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


@contextmanager
def open_home(option: Path | None) -> Iterator[tuple[Home, Config, Db]]:
    home = Home.find(option).require()
    config = load_config(home)
    with connect(home.database) as db:
        yield home, config, db


def emit(record: Mapping[str, object]) -> None:
    """One line of `--json` output. Dates and paths become strings."""
    print(json.dumps(record, ensure_ascii=False, default=str), flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Table

    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*("" if cell is None else str(cell) for cell in row))
    out.print(grid, soft_wrap=False)
