"""What all commands share: options, the home, and JSON output."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from kotonia.cli.console import err, out
from kotonia.home import Home
from kotonia.home.config import Config, load_config
from kotonia.store.db import Db, connect
from kotonia.trust import Untrusted, line

HomeOption = Annotated[
    Path | None, typer.Option("--home", help="The home folder. Default: $KOTONIA_HOME, else ~/.kotonia.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


@contextmanager
def open_home(option: Path | None) -> Iterator[tuple[Home, Config, Db]]:
    home = Home.find(option).require()
    config = load_config(home)
    with connect(home.database) as db:
        yield home, config, db


def note_unread(db: Db, config: Config, *, is_data: bool) -> None:
    """Below a list: that older mail is still being read. Output for a program gets it on standard error."""
    from kotonia.agenda import catching_up

    if note := catching_up.note(db):
        (err if is_data else out).print(line(Untrusted(note.to(config.language)), 2000))


def emit(record: Mapping[str, object]) -> None:
    """One line of `--json` output. Dates and paths become strings."""
    print(json.dumps(record, ensure_ascii=False, default=str), flush=True)
