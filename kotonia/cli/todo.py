"""Open and settled items: `kotonia todo`, `done`, `reopen` and `snooze`."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit, note_unread, open_home
from kotonia.cli.console import out, table
from kotonia.trust import defang, line

if TYPE_CHECKING:
    from kotonia.agenda.items import Items
    from kotonia.store.items import Item

app = typer.Typer()

_ID = "As `kotonia todo` shows it. A mail's ID means all of that mail's items."


@app.command()
def todo(
    settled: Annotated[bool, typer.Option("--settled", help="List what was settled lately, and why.")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List each thing that alerted and that you have not dealt with, and your reminders."""
    from kotonia.agenda.items import Items

    with open_home(home) as (_, config, db):
        items = Items(db, config, datetime.now(config.zone))
        records = [_record(items, item) for item in (items.settled() if settled else items.alerted)]
        if as_json:
            for record in records:
                emit({key: value for key, value in record.items() if key != "number"})
        elif records:
            table(["ID", "Due", "Settled" if settled else "Remind", "Reply", "From", "Subject"], map(_row, records))
        else:
            out.print("Nothing was settled lately." if settled else "Nothing is open.")
        note_unread(db, config, is_data=as_json)


@app.command()
def done(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help=f"{_ID} Or a range, such as 3-7, or all.")],
    home: HomeOption = None,
) -> None:
    """Close an item. The mailbox is not touched."""
    from kotonia.agenda.actions import COMMAND_LINE, Actions, chosen
    from kotonia.agenda.items import Items

    with open_home(home) as (_, config, db):
        now = datetime.now(config.zone)
        items = Items(db, config, now)
        for each in chosen(items, ids):
            _tell("Done", items, Actions(db, config, COMMAND_LINE, now).done(each))


@app.command()
def reopen(
    number: Annotated[int, typer.Argument(metavar="ID", help="As `kotonia todo --settled` shows it.")],
    home: HomeOption = None,
) -> None:
    """Open a settled item again."""
    from kotonia.agenda.actions import COMMAND_LINE, Actions
    from kotonia.agenda.items import Items

    with open_home(home) as (_, config, db):
        now = datetime.now(config.zone)
        _tell("Open again", Items(db, config, now), Actions(db, config, COMMAND_LINE, now).reopen(number))


@app.command()
def snooze(
    number: Annotated[int, typer.Argument(metavar="ID", help=_ID)],
    when: Annotated[list[str], typer.Argument(help="Such as: tomorrow, Friday 15:00, 2h, next week, 明日の朝.")],
    home: HomeOption = None,
) -> None:
    """Hear nothing of an item until then, and be reminded then."""
    from kotonia.agenda.actions import COMMAND_LINE, Actions
    from kotonia.agenda.items import Items
    from kotonia.notify.clock import local

    with open_home(home) as (_, config, db):
        now = datetime.now(config.zone)
        actions = Actions(db, config, COMMAND_LINE, now)
        snoozed = actions.snooze(number, moment := actions.moment(" ".join(when)))
        _tell(f"Snoozed until {local(moment, config)}", Items(db, config, now), snoozed)
        for due in (item.due for item in snoozed if item.due and now.date() <= item.due < moment.date()):
            out.print(f"That is after its due date, {due:%a %d %b}, so you will be reminded on that day too.")


def _tell(what: str, items: "Items", changed: "Iterable[Item]") -> None:
    for item in changed:
        out.print(f"{what}: [{item.number}] {defang(line(items.name(item), 100))}")


def _record(items: "Items", item: "Item") -> dict[str, Any]:
    from kotonia.agenda.lines import claimed

    stored = items.mail_of(item)
    return {
        "id": item.mail_id or item.id,
        "item": item.id,
        "number": item.number,
        "due": item.due,
        "remind": item.snoozed and item.snoozed.astimezone(items.config.zone).isoformat(" ", "minutes"),
        "asks_reply": item.asks_reply,
        "from": stored and line(stored.mail.sender),
        "subject": line(stored.mail.subject if stored else item.what),
        "what": line(items.name(item)),
        "claim": item.claim and claimed(item.claim).to(items.config.language),
        "warnings": [line(warning) for warning in item.warnings],
        "settled": item.closed,
    }


def _row(record: Mapping[str, Any]) -> list[object]:
    subject = " WARNING: ".join(
        [record["what"] + (f" ({record['claim']})" if record["claim"] else ""), *record["warnings"]]
    )
    state = record["settled"] or (record["remind"] or "")[:16]
    reply = "owed" if record["asks_reply"] and not record["settled"] else ""
    return [record["number"], record["due"], state, reply, defang(record["from"] or ""), defang(subject)]
