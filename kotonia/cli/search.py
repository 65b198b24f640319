"""`kotonia search`, `index` and `kotonia show`."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import partial
from typing import Annotated

import typer

from kotonia.cli.bars import counted
from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import err, out, table
from kotonia.store import mail as mail_store
from kotonia.store import verdicts
from kotonia.trust import Untrusted, defang, inert, line

app = typer.Typer()

_WORDS = (
    'Words, a "quoted phrase", OR, from:, to:, subject:, account:, kind:, after:, before:, has:attachment, in:sent,'
    " is:unread, is:starred, is:open or is:settled."
)


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(help=_WORDS)],
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many mails to list.")] = 20,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find stored mail by its words, and then by its meaning, in any language."""
    from kotonia.agenda import query
    from kotonia.agenda.items import Items
    from kotonia.agenda.meaning import open_meaning

    with open_home(home) as (_, config, db):
        items = Items(db, config, datetime.now(config.zone))
        wanted = query.parse(" ".join(words), items)
        meaning = open_meaning(db) if wanted.words else None
        if meaning and (left := meaning.index(shown=partial(counted, "Indexing"))):
            err.print(f"{left} older mails are found only by their words until you run `kotonia index`.")
        found = [(stored, items.warnings(stored)) for stored in query.find(items, wanted, limit, meaning)]
    if as_json:
        for stored, warnings in found:
            emit(_heading(stored, config.zone) | {"warnings": "; ".join(map(line, warnings))})
    elif found:
        table(("ID", "Date", "From", "Subject"), (_row(*each, config.zone) for each in found))
    else:
        out.print("No stored mail has those words. `kotonia sync --since DATE` indexes older mail.")


@app.command()
def index(home: HomeOption = None) -> None:
    """Index all stored mail for search by meaning. The first time, this fetches a model of 220 MB."""
    from kotonia.agenda.meaning import Meaning
    from kotonia.model import download
    from kotonia.model.embedder import Embedder

    with open_home(home) as (_, _, db):
        Meaning(db, Embedder(download.fetch(download.ENCODER))).index(None, partial(counted, "Indexing"))
    out.print("All stored mail can be found by its meaning.")


@app.command()
def show(
    mail_id: Annotated[int, typer.Argument(metavar="ID", help="As an alert, a search or an answer shows it.")],
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a stored mail. Its links are defanged, except with --json."""
    from kotonia.agenda.items import Items

    with open_home(home) as (_, config, db):
        stored, verdict = mail_store.get(db, mail_id), verdicts.get(db, mail_id)
        warnings = [
            *Items(db, config, datetime.now(config.zone)).warnings(stored),
            *(verdict.warnings if verdict else ()),
        ]
    mail = stored.mail
    record = _heading(stored, config.zone) | {
        "to": ", ".join(map(line, mail.recipients)),
        "folder": f"{stored.account}/{stored.folder}",
        "attachments": ", ".join(map(line, mail.attachments)),
        "warnings": "; ".join(dict.fromkeys([*map(line, warnings), *(() if verdict else mail.problems)])),
    }
    if as_json:
        emit(record | {"text": inert(mail.text)})
        return
    record["from"] = f"{line(mail.sender_name)} ({line(mail.sender)})" if mail.sender_name else line(mail.sender)
    for name in ("from", "to", "date", "subject", "folder", "attachments", "warnings"):
        if record[name]:
            out.print(f"{name.capitalize()}: {defang(str(record[name]))}", style="bold")
    out.print(f"\n{defang(inert(mail.text))}")


def _heading(stored: mail_store.StoredMail, zone: tzinfo) -> dict[str, object]:
    mail = stored.mail
    return {
        "id": stored.id,
        "message_id": line(mail.message_id, 1000),
        "date": stored.arrived.astimezone(zone).replace(microsecond=0),
        "from": line(mail.from_line),
        "subject": line(mail.subject),
    }


def _row(stored: mail_store.StoredMail, warnings: Sequence[Untrusted], zone: tzinfo) -> tuple[object, ...]:
    who, subject = line(stored.mail.sender_name or stored.mail.sender, 40), line(stored.mail.subject, 120)
    subject = " WARNING: ".join([subject, *map(line, warnings)])
    return stored.id, stored.arrived.astimezone(zone).date(), defang(who), defang(subject)
