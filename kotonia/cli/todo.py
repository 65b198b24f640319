"""Open loops: `kotonia todo`, `done` and `snooze`."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

import typer

from kotonia.agenda.actions import COMMAND_LINE, Actions
from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import out, table
from kotonia.store import loops
from kotonia.trust import defang, line

app = typer.Typer()

_ID = "The ID of a mail or a reminder, as `kotonia todo` shows it."


@app.command()
def todo(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the alerts that you have not dealt with, and your reminders."""
    with open_home(home) as (_, config, db):
        records = [
            {
                "id": loop.id,
                "due": loop.due,
                "remind": loop.remind and loop.remind.astimezone(config.zone).isoformat(" ", "minutes"),
                "asks_reply": loop.asks_reply,
                "from": loop.mail and line(loop.mail.mail.sender),
                "subject": line(loop.text),
            }
            for loop in loops.open_loops(db)
        ]
    if as_json:
        for record in records:
            emit(record)
    elif records:
        table(["ID", "Due", "Remind", "Reply", "From", "Subject"], map(_row, records))
    else:
        out.print("Nothing is open.")


@app.command()
def done(ids: Annotated[list[int], typer.Argument(metavar="ID...", help=_ID)], home: HomeOption = None) -> None:
    """Close an alert or a reminder. The mailbox is not touched."""
    with open_home(home) as (_, config, db):
        for each in ids:
            loop = Actions(db, COMMAND_LINE, datetime.now(config.zone)).done(each)
            out.print(f"Done: [{loop.id}] {defang(line(loop.text, 100))}")


@app.command()
def snooze(
    loop_id: Annotated[int, typer.Argument(metavar="ID", help=_ID)],
    when: Annotated[list[str], typer.Argument(help="Such as: tomorrow, Friday 15:00, 2h, next week, 明日の朝.")],
    home: HomeOption = None,
) -> None:
    """Hear nothing of an alert until then, and be reminded then."""
    from kotonia.notify.clock import local

    with open_home(home) as (_, config, db):
        now = datetime.now(config.zone)
        actions = Actions(db, COMMAND_LINE, now)
        loop = actions.snooze(loop_id, moment := actions.moment(" ".join(when)))
        out.print(f"Snoozed until {local(moment, config)}: [{loop.id}] {defang(line(loop.text, 100))}")
        if loop.due and now.date() <= loop.due < moment.date():
            out.print(f"That is after its due date, {loop.due:%a %d %b}.")


def _row(record: Mapping[str, object]) -> list[object]:
    texts = [defang(str(record[key] or "")) for key in ("from", "subject")]
    return [
        record["id"],
        record["due"],
        str(record["remind"] or "")[:16],
        "owed" * bool(record["asks_reply"]),
        *texts,
    ]
