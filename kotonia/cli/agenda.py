"""`kotonia agenda`, `brief` and `pause`."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit, note_unread, open_home
from kotonia.cli.console import out
from kotonia.trust import defang, line

if TYPE_CHECKING:
    from kotonia.agenda.events import Planned
    from kotonia.agenda.items import Items
    from kotonia.store.items import Item
    from kotonia.store.mail import StoredMail

app = typer.Typer()


@app.command()
def agenda(
    days: Annotated[
        int | None, typer.Argument(min=1, max=366, help="How many days, from today. Default: 7, or 366 with --ics.")
    ] = None,
    ics: Annotated[bool, typer.Option("--ics", help="Print it as iCalendar.")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List events, deadlines and bills by day, and what is overdue."""
    from kotonia.agenda import days as by
    from kotonia.agenda.items import Items
    from kotonia.agenda.lines import Lines

    with open_home(home) as (_, config, db):
        items = Items(db, config, datetime.now(config.zone))
        first, last = items.today, items.today + timedelta((days or (366 if ics else by.DAYS)) - 1)
        if ics:
            from kotonia.agenda import calendar

            print(calendar.written(items, first, last), end="")
        elif as_json:
            for day, entries in by.by_day(items, first, last).items():
                for entry in entries:
                    emit({"day": day} | _record(items, entry))
        else:
            _print(by.agenda(Lines(items), first, last))
        note_unread(db, config, is_data=ics or as_json)


@app.command()
def brief(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Say what needs you, what is on today, and who owes whom a reply."""
    from kotonia.agenda.brief import gather, written
    from kotonia.agenda.items import Items
    from kotonia.agenda.lines import Lines

    with open_home(home) as (_, config, db):
        items = Items(db, config, datetime.now(config.zone))
        found = gather(items, items.now - timedelta(days=1))
        sections: dict[str, Iterable[Planned | Item | StoredMail]] = {
            "needs_you": found.needs_you,
            "today": found.today,
            "you_owe": found.you_owe,
            "waiting": found.waiting,
            "nearest": found.nearest,
        }
        if as_json:
            records = {name: [_record(items, each) for each in entries] for name, entries in sections.items()}
            emit(records | {"other": found.other, "unjudged": found.unjudged})
        else:
            _print(written(Lines(items), found))
        note_unread(db, config, is_data=as_json)


@app.command()
def pause(
    when: Annotated[list[str], typer.Argument(help="Until when, such as: 2h, tomorrow, Monday 9:00. Or: off.")],
    home: HomeOption = None,
) -> None:
    """Hold all but urgent alerts for a while. They come when the pause ends."""
    from kotonia.agenda.actions import COMMAND_LINE, Actions
    from kotonia.notify.clock import local

    with open_home(home) as (_, config, db):
        actions = Actions(db, config, COMMAND_LINE, datetime.now(config.zone))
        actions.pause(until := None if when == ["off"] else actions.moment(" ".join(when)))
    out.print(f"Paused until {local(until, config)}. Urgent alerts still come." if until else "The pause is over.")


def _print(lines: Iterable[str]) -> None:
    for text in lines:
        out.print(defang(text))


def _record(items: "Items", entry: "Planned | Item | StoredMail") -> dict[str, object]:
    from kotonia.agenda.events import Planned
    from kotonia.store.items import Item

    blank = dict.fromkeys(["item", "from", "start", "due", "amount", "currency"]) | {"cancelled": False, "warnings": []}
    if isinstance(entry, Planned):
        title = line(entry.title or entry.stored.mail.subject)
        own = {"item": entry.item and entry.item.id, "subject": title, "what": title, "start": entry.start}
        return _record(items, entry.stored) | own | {"cancelled": entry.called_off}
    if not isinstance(entry, Item):
        subject, warnings = line(entry.mail.subject), [line(warning) for warning in items.warnings(entry)]
        own = {"from": line(entry.mail.sender), "subject": subject, "what": subject}
        return {"id": entry.id, **blank, **own, "warnings": warnings}
    stored, amount = items.mail_of(entry), entry.amount if entry.is_bill else None
    return (_record(items, stored) if stored else {"id": entry.id, **blank, "subject": line(entry.what)}) | {
        "item": entry.id,
        "what": line(items.name(entry)),
        "due": entry.due,
        "amount": amount and str(amount.value),
        "currency": amount and amount.currency,
    }
