"""`kotonia chat` and `mcp`, and the approvals and log of the agent."""

import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from kotonia.cli import chat_approvals
from kotonia.cli.common import HomeOption, open_home
from kotonia.cli.console import table
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.store import conversations
from kotonia.trust import Untrusted, line

app = typer.Typer()


@app.command()
def chat(
    message: Annotated[str | None, typer.Option("--message", "-m", help="Answer this and leave.")] = None,
    last: Annotated[bool, typer.Option("--continue", "-c", help="Go on with the last conversation.")] = False,
    resume: Annotated[
        int | None, typer.Option(min=1, max=2**62, metavar="N", help="Go on with this conversation.")
    ] = None,
    listed: Annotated[bool, typer.Option("--list", help="List recent conversations.")] = False,
    home: HomeOption = None,
) -> None:
    """Ask about your mail, or for a reminder, a draft or a rule. A pipe gives one request a line."""
    from contextlib import closing
    from functools import partial

    from kotonia import heartbeat
    from kotonia.agent.chat import Chat
    from kotonia.cli import chat_terminal as terminal
    from kotonia.model import open_model

    with open_home(home) as (place, config, db), closing(open_model(config.model)) as model:
        if listed:
            rows = [
                (number, f"{at.astimezone(config.zone):%Y-%m-%d %H:%M}", line(Untrusted(first), 80))
                for number, at, first in conversations.recent(db, 30)
            ]
            table(("N", "Last used", "First question"), rows)
            return
        session = Chat(db, place, config, model, terminal.ask, check=partial(heartbeat.run_beside, place, model))
        ending = session.resume(resume) if resume or last else []
        if message is not None:
            terminal.answer(session, message, datetime.now(UTC))
        elif sys.stdin.isatty():
            terminal.converse(session, terminal.typed(session, ending))
        else:
            terminal.converse(session, terminal.piped(session))


app.add_typer(chat_approvals.app)


@app.command()
def mcp(home: HomeOption = None) -> None:
    """Serve search, mail, the agenda and open items to an MCP client. It and its model's provider see them."""
    try:
        from kotonia.mcp.server import serve
    except ImportError as error:
        command = f"{sys.executable} -m pip install 'mcp>=2.4'"
        advice = f"It needs the extra `kotonia[mcp]`. Run `{command}`, or `pipx inject kotonia mcp`."
        raise ConfigError(f"The package mcp is missing or too old. {advice}") from error
    serve(Home.find(home).require())
