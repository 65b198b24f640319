"""All the commands, as one Typer application."""

import os
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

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

PANELS = {
    "Every day": "brief todo agenda done snooze reopen pause chat search show feed",
    "Teaching it": "rules review why feedback unlearn backtest triage inspect",
    "Setting up": "init doctor model login pair service sync index mcp",
    "Running": "status tick daemon deliver push backup approvals log",
    "The web": "research verify-urls",
    "Measuring": "demo eval audit",
}
_PANEL_OF = {name: panel for panel, names in PANELS.items() for name in names.split()}


class _Grouped(TyperGroup):
    """Lists the commands as `PANELS` does."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, command in self.commands.items():
            assert isinstance(command, TyperCommand | TyperGroup)
            command.rich_help_panel = _PANEL_OF.get(name)
        self.commands = {name: self.commands[name] for name in [*_PANEL_OF, *self.commands]}


app = typer.Typer(cls=_Grouped, no_args_is_help=True, pretty_exceptions_enable=False)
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
