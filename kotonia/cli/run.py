"""Running a heartbeat, and reading its alerts."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.errors import KotoniaError
from kotonia.home import Home
from kotonia.store.runs import Report
from kotonia.trust import Untrusted, line

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def tick(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Run one heartbeat now. Exits 1 if a part failed, and 2 if the run itself did."""
    from kotonia import heartbeat

    try:
        report = heartbeat.run(Home.find(home))
    except (KotoniaError, OSError) as error:
        if as_json:
            emit(asdict(Report(errors=[str(error)])))
        raise
    if as_json:
        emit(asdict(report))
    else:  # plain `print`, so that an idle run does not wait for Rich to load
        print(f"{report.new} new, {report.judged} judged, {report.alerts} to tell you about.", end="")
        print(" See `kotonia feed`." if report.alerts else "")
    for problem in report.errors:
        print(f"kotonia: {line(Untrusted(problem), 2000)}", file=sys.stderr)
    raise typer.Exit(1 if report.errors else 0)


@app.command()
def feed(
    everything: Annotated[bool, typer.Option("--all", help="Show the mail that stayed quiet too.")] = False,
    last: Annotated[int | None, typer.Option("--last", min=1, help="Show only the newest so many.")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List alerts, oldest first."""
    from kotonia.cli.console import out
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
