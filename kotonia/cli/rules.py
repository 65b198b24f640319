"""`kotonia rules`."""

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit, out
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.trust import Untrusted, line

app = typer.Typer()


@app.command()
def rules(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Show how each item of HEARTBEAT.md was understood, and when each task runs next."""
    from datetime import datetime

    from kotonia.home.checklist import load_checklist
    from kotonia.home.checklist.explain import explain

    found = Home.find(home).require()
    config = load_config(found)
    records = explain(load_checklist(found), config, datetime.now(config.zone))
    for record in records:
        if as_json:
            emit(record)
        else:
            out.print(f"{record['line']:>3}  {line(Untrusted(str(record['text'])), 1000)}", style="bold")
            reading = line(Untrusted(f"{record['kind']}: {record['reading']}"), 2000)
            out.print(f"     {reading}", style="yellow" if record["kind"] == "problem" else None)
    if not records and not as_json:
        out.print(f'{found.checklist} has no items, so nothing would alert. Start each with "- ".')
