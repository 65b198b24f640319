"""All the commands, as one Typer application."""

import os
from typing import Annotated

import typer

from kotonia.cli import (
    agenda,
    chat,
    inspect,
    model,
    quality,
    review,
    rules,
    run,
    search,
    service,
    setup,
    todo,
    triage,
    web,
)
from kotonia.cli.common import HomeOption
from kotonia.cli.console import out

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
for group in (setup, run, rules, inspect, triage, review, chat, search, todo, agenda, web, quality, model, service):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out.print(f"kotonia {version('kotonia')}")
        raise typer.Exit


@app.callback()
def options(
    home: HomeOption = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """An always-on email agent that runs on your own machine and cannot change your mailbox."""
    if home:
        os.environ["KOTONIA_HOME"] = str(home)
