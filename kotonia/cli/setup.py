"""Setting up, checking the set-up, and indexing older mail."""

import sys
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

from kotonia.cli.bars import bars
from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import err, out
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.home.config.accounts import choose
from kotonia.trust import Untrusted, inert

app = typer.Typer()

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@app.command()
def init(
    no_input: Annotated[bool, typer.Option("--no-input", help="Ask nothing, even in a terminal.")] = False,
    home: HomeOption = None,
) -> None:
    """Create the home. In a terminal, set up an account, a channel and the model. Overwrites nothing."""
    place = Home.find(home)
    created = ", ".join(path.name for path in place.create())
    out.print(f"Created {created} in {place.root}." if created else f"The home is {place.root}.")
    if no_input or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        out.print(f"Accounts go in {place.config}; `kotonia init` in a terminal asks for one.")
        _name_a_model(place)
    else:
        from kotonia.cli.interview import interview

        interview(place)
    out.print(f"Next, say what matters to you in {place.checklist}.")
    out.print("Then run `kotonia doctor`, `kotonia tick` and `kotonia service install`.")


def _name_a_model(place: Home) -> None:
    from kotonia.ops import choose_model

    with suppress(ConfigError):  # `doctor` reports it
        if choose_model.is_missing(config := load_config(place).model):
            out.print(choose_model.explain(choose_model.box_for(config), config))
            out.print("`kotonia model pull` fetches it.")


@app.command()
def doctor(
    push: Annotated[bool, typer.Option(help="Send a test push to each channel.")] = True,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Check the config, file modes, logins, model, push and service. Exits 1 if one of them fails."""
    from kotonia.ops.doctor import examine

    failed = False
    for check in examine(Home.find(home).require(), push=push):
        failed |= check.status == "failed"
        if as_json:
            emit(asdict(check))
        else:
            out.print(f"{check.status:8}", style=_COLOURS[check.status], end="")
            out.print(inert(Untrusted(f"{check.check}: {check.detail}")))
    raise typer.Exit(int(failed))


@app.command()
def login(
    account: Annotated[str | None, typer.Argument(help="Its name. Default: each that uses OAuth.")] = None,
    browser: Annotated[bool, typer.Option("--browser", help="Use a link, where device codes are blocked.")] = False,
    home: HomeOption = None,
) -> None:
    """Sign in to an Outlook or Microsoft 365 account, with a code that you enter in a browser."""
    from kotonia.cli.interview_account import sign_in

    place = Home.find(home).require()
    sign_in(place, choose(load_config(place).accounts, account), browser=browser)


@app.command()
def pair(
    server: Annotated[str | None, typer.Option(help="A Bot API server of your own.")] = None,
    home: HomeOption = None,
) -> None:
    """Make a Telegram bot a two-way channel. It asks for the bot's token, or reads it from a pipe."""
    from kotonia.ops import pairing

    def token() -> str:
        question = "The bot's token, from @BotFather's /newbot"
        return str(typer.prompt(question, hide_input=True)) if sys.stdin.isatty() else sys.stdin.readline()

    pairing.pair(Home.find(home).require(), token, server, out.print)


@app.command()
def sync(
    since: Annotated[str, typer.Option(help="A date such as 2026-01-31, or a span such as 90d, 6m or 1y.")],
    account: Annotated[str | None, typer.Option(help="Only this account.")] = None,
    folder: Annotated[list[str] | None, typer.Option(help="A further folder; may be repeated.")] = None,
    read: Annotated[
        bool, typer.Option("--read", help="Have the model read it for bills, events and requests.")
    ] = False,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Index older mail from the watched folders and Sent, for search and chat. It raises no alerts."""
    from kotonia.ops.sync import Sync, parse_since

    with open_home(home) as (place, config, db), bars() as show:
        now = datetime.now(config.zone)
        job = Sync(db, place, config, parse_since(since, now), show, now)
        accounts = choose(config.accounts, account)
        for each in accounts:
            job.index(each, folder or ())
        if read:
            job.read(accounts)
    if as_json:
        emit({"indexed": job.indexed, "errors": job.errors})
    else:
        out.print(f"Messages indexed: {job.indexed}.")
        for error in job.errors:
            err.print(inert(Untrusted(error)))
    raise typer.Exit(int(bool(job.errors)))
