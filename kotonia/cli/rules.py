"""`kotonia rules`."""

from contextlib import closing, nullcontext
from itertools import groupby

import typer

from kotonia.cli.bars import bars
from kotonia.cli.common import HomeOption, JsonOption, emit
from kotonia.cli.console import err, out
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.trust import Untrusted, line

app = typer.Typer()


@app.command()
def rules(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Show how each line of HEARTBEAT.md was understood, and when each task runs next. The model reads new lines."""
    from datetime import datetime

    from rich.padding import Padding

    from kotonia.checklist import explain
    from kotonia.checklist.load import load_checklist
    from kotonia.model import open_model
    from kotonia.store.db import connect

    place = Home.find(home).require()
    config = load_config(place)
    with connect(place.database) if place.database.exists() else nullcontext() as db:
        checklist = load_checklist(place, config, db)
        if checklist.unread:
            err.print("The model is reading the new lines. On a CPU the first time takes some minutes.")
            with closing(open_model(config.model)) as model, bars() as show:
                checklist = load_checklist(place, config, db, model, show=show)
    now, found = datetime.now(config.zone), explain.rows(checklist, config)
    if as_json:
        for row in found:
            emit(explain.record(row, config.language, now))
        return
    for (number, text), rows in groupby(found, key=lambda row: (row.entry.line, row.entry.text)):
        out.print(f"{number:>3}  {line(Untrusted(text), 1000)}", style="bold", soft_wrap=False)
        for row in rows:
            reading = line(Untrusted(f"{row.kind}: {explain.record(row, config.language, now)['reading']}"), 2000)
            style = "yellow" if row.kind == "problem" else None
            out.print(Padding(reading, (0, 0, 0, 5), expand=False), style=style, soft_wrap=False)
    if not checklist.entries:
        out.print(f'{place.checklist} has no items, so nothing would alert. Start each with "- ".')
