"""`kotonia inspect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from kotonia.cards.trim import own_words
from kotonia.cli.common import HomeOption, JsonOption, emit
from kotonia.cli.console import err, out
from kotonia.errors import KotoniaError
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted, defang, inert, line

app = typer.Typer()


@app.command()
def inspect(
    files: Annotated[list[Path], typer.Argument(help=".eml or .html files.", readable=False)],
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show what the model would read of a mail, and what was removed and why. Needs no home or model."""
    for path, mail in each_mail(files):
        (_emit if as_json else _show)(path, mail)


def each_mail(files: list[Path]) -> Iterator[tuple[Path, Mail]]:
    """A file that cannot be read does not stop the others; the command fails at the end."""
    from kotonia.mail.mime import parse_file

    failed = False
    for path in files:
        try:
            yield path, parse_file(path)
        except KotoniaError as error:
            err.print(f"kotonia: {inert(Untrusted(str(error)))}")
            failed = True
    if failed:
        raise typer.Exit(2)


def _emit(path: Path, mail: Mail) -> None:
    emit(
        {
            "file": inert(Untrusted(str(path))),
            "subject": inert(mail.subject),
            "from": inert(mail.from_line),
            "date": mail.date.isoformat(),
            "text": inert(mail.text),
            "read": inert(own_words(mail).text),
            "hidden_chars": mail.hidden_chars,
            "hidden": [{"reason": hidden.reason, "text": inert(hidden.text)} for hidden in mail.hidden],
            "attachments": [inert(name) for name in mail.attachments],
            "problems": mail.problems,
            "unreadable": mail.unreadable,
        }
    )


def _show(path: Path, mail: Mail) -> None:
    out.print(inert(Untrusted(str(path))), style="bold")
    fields = [("From", mail.from_line), ("Subject", mail.subject)]
    for name, value in fields + [("Attachment", name) for name in mail.attachments]:
        if value:
            out.print(f"{name}: {defang(inert(value))}")
    out.print(f"Date: {mail.date:%Y-%m-%d %H:%M %z}\n")
    read = own_words(mail)
    # The bar keeps the mail's own lines from passing for the notes below.
    out.out("\n".join(f"│ {row}" for row in defang(inert(read.text)).split("\n")), end="\n\n")
    for problem in mail.problems:
        out.print(f"Problem: {problem}", style="yellow")
    for note in read.notes:
        out.print(f"{note.capitalize()}.")
    out.print(f"Removed {mail.hidden_chars:,} hidden characters{':' if mail.hidden else '.'}")
    for hidden in mail.hidden:
        out.print(f"  {hidden.reason}: {defang(line(hidden.text))}".rstrip(": "))
    out.print()
