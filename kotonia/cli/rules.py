"""`kotonia rules`."""

from contextlib import closing, nullcontext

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

    found = Home.find(home).require()
    config = load_config(found)
    with connect(found.database) if found.database.exists() else nullcontext() as db:
        checklist = load_checklist(found, config, db)
        if checklist.unread:
            err.print("The model is reading the new lines. On a CPU the first time takes some minutes.")
            with closing(open_model(config.model)) as model, bars() as show:
                checklist = load_checklist(found, config, db, model, show=show)
    previous = None
    for row in explain.rows(checklist, config):
        record = explain.record(row, config.language, datetime.now(config.zone))
        if as_json:
            emit(record)
            continue
        if previous != (previous := (row.entry.line, row.entry.text)):
            out.print(f"{row.entry.line:>3}  {line(Untrusted(row.entry.text), 1000)}", style="bold", soft_wrap=False)
        reading = line(Untrusted(f"{row.kind}: {record['reading']}"), 2000)
        style = "yellow" if row.kind == "problem" else None
        out.print(Padding(reading, (0, 0, 0, 5), expand=False), style=style, soft_wrap=False)
    if not checklist.entries and not as_json:
        out.print(f'{found.checklist} has no items, so nothing would alert. Start each with "- ".')
