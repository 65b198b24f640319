"""`kotonia search` and `kotonia show`."""

from datetime import tzinfo
from typing import Annotated

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import out, table
from kotonia.store import mail as mail_store
from kotonia.store import verdicts
from kotonia.store.search import find
from kotonia.trust import defang, inert, line

app = typer.Typer()


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(help='Words, a "quoted phrase", from:WORD or subject:WORD.')],
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many mails to list.")] = 20,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find stored mail that has all the words, in any language."""
    with open_home(home) as (_, config, db):
        found = find(db, " ".join(words), limit)
    if as_json:
        for stored in found:
            emit(_heading(stored, config.zone))
    elif found:
        table(("ID", "Date", "From", "Subject"), (_row(stored, config.zone) for stored in found))
    else:
        out.print("No stored mail has those words. `kotonia sync --since DATE` indexes older mail.")


@app.command()
def show(
    mail_id: Annotated[int, typer.Argument(metavar="ID", help="As an alert, a search or an answer shows it.")],
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a stored mail. Its links are defanged, except with --json."""
    with open_home(home) as (_, config, db):
        stored, verdict = mail_store.get(db, mail_id), verdicts.get(db, mail_id)
    mail = stored.mail
    record = _heading(stored, config.zone) | {
        "to": ", ".join(map(line, mail.recipients)),
        "folder": f"{stored.account}/{stored.folder}",
        "attachments": ", ".join(map(line, mail.attachments)),
        "warnings": "; ".join(map(line, verdict.warnings)) if verdict else "; ".join(mail.problems),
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


def _row(stored: mail_store.StoredMail, zone: tzinfo) -> tuple[object, ...]:
    who, subject = line(stored.mail.sender_name or stored.mail.sender, 40), line(stored.mail.subject, 120)
    return stored.id, stored.arrived.astimezone(zone).date(), defang(who), defang(subject)
