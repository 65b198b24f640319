"""`kotonia approvals` and `kotonia log`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from kotonia.agenda.actions import COMMAND_LINE, Actions
from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import out
from kotonia.store import agent_log, approvals
from kotonia.trust import inert

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="approvals")

IdArgument = Annotated[int, typer.Argument(metavar="ID", help="As `kotonia approvals` shows it.")]
_STATES = {
    "pending": "waits for you",
    "once": "approved once",
    "always": "approved always",
    "denied": "denied",
}


@group.callback(invoke_without_command=True)
def overview(context: typer.Context, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List, approve, deny and revoke the network calls that tasks ask for."""
    context.obj = home
    if not context.invoked_subcommand:
        list_approvals(context, home, as_json)


@group.command("list")
def list_approvals(context: typer.Context, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Requests that wait, and the answers that still count."""
    from kotonia.agent.policy import EXPOSED

    with open_home(home or context.obj) as (_, config, db):
        found = approvals.live(db, datetime.now(UTC))
    for each in found:
        if as_json:
            fields = {"id": each.id, "state": each.state, "call": inert(each.call), "task": each.task}
            emit(fields | {"exposed": each.exposed, "expires": each.expires})
            continue
        until = f", until {each.expires.astimezone(config.zone):%Y-%m-%d %H:%M}" if each.expires else ""
        out.print(f"{each.id}  {_STATES[each.state]}{until}", style="bold")
        out.print(f"    {inert(each.call)}\n    for: {each.task or 'chat'}")
        if each.exposed:
            out.print(f"    {EXPOSED}", style="yellow")
    if not as_json:
        out.print(
            "Answer with: kotonia approvals approve ID [--always] | deny ID | revoke ID" if found else "No approvals."
        )


@group.command()
def approve(
    context: typer.Context,
    approval_id: IdArgument,
    always: Annotated[bool, typer.Option("--always", help="Allow exactly this call until revoked.")] = False,
    home: HomeOption = None,
) -> None:
    """Allow exactly this call, once. Its task goes on at the next run."""
    _settle(home or context.obj, approval_id, "always" if always else "once")


@group.command()
def deny(context: typer.Context, approval_id: IdArgument, home: HomeOption = None) -> None:
    """Refuse a call. The task does not ask for it again for a week."""
    _settle(home or context.obj, approval_id, "denied")


@group.command()
def revoke(context: typer.Context, approval_id: IdArgument, home: HomeOption = None) -> None:
    """Take back an answer. The task asks again when it needs the call."""
    _settle(home or context.obj, approval_id, "revoked")


@app.command()
def log(
    limit: Annotated[int, typer.Option(min=1, max=agent_log.KEPT, help="How many entries.")] = 50,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """The agent's tool calls, what was decided about each, and what you did to an item and from where."""
    with open_home(home) as (_, config, db):
        entries = agent_log.latest(db, limit)
    for entry in entries:
        call, detail = inert(entry.call), inert(entry.detail)
        if as_json:
            emit(
                {
                    "at": entry.at,
                    "origin": entry.origin,
                    "call": call,
                    "decision": entry.decision,
                    "detail": detail,
                }
            )
        else:
            heading = f"{entry.at.astimezone(config.zone):%Y-%m-%d %H:%M}  {entry.decision}  ({entry.origin})"
            out.print("\n    ".join([heading, call, *detail.splitlines()]))
    if not entries and not as_json:
        out.print("The agent has made no calls.")


def _settle(home: Path | None, approval_id: int, state: approvals.State) -> None:
    with open_home(home) as (_, config, db):
        call = Actions(db, config, COMMAND_LINE, datetime.now(UTC)).settle(approval_id, state)
    out.print(f"{_STATES.get(state, state).capitalize()}: {inert(call)}")
