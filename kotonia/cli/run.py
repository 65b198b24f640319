"""Running a heartbeat, and reading its alerts."""

from typing import Annotated

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import out

app = typer.Typer()


@app.command()
def tick(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Run one heartbeat now. Exits 1 if a part failed, and 2 if the run itself did."""
    from kotonia.cli import tick as command

    raise typer.Exit(command.tick(home, as_json=as_json))


@app.command()
def feed(
    everything: Annotated[bool, typer.Option("--all", help="Show the mail that stayed quiet too.")] = False,
    last: Annotated[int | None, typer.Option("--last", min=1, help="Show only the newest so many.")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List alerts, oldest first."""
    from kotonia.ops.feed import entries

    with open_home(home) as (_, config, db):
        shown = entries(db, config, everything=everything, last=last)
    for entry in shown:
        if as_json:
            emit(entry.record)
        else:
            out.print(entry.heading, style="bold" if entry.record["alert"] else "dim")
            out.print(entry.text + "\n")
    if not shown and not as_json:
        out.print("No alerts yet. `kotonia feed --all` shows quiet mail, and `kotonia status` the last run.")
