"""Trying, explaining and correcting verdicts."""

from contextlib import closing, nullcontext
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kotonia.agenda.actions import COMMAND_LINE, Actions
from kotonia.agenda.items import Items
from kotonia.cli.bars import bars
from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import out, table
from kotonia.cli.inspect import each_mail
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.store.db import Db, connect
from kotonia.trust import Untrusted, defang, inert, line

app = typer.Typer()


class Opinion(StrEnum):
    IMPORTANT = "important"
    NOISE = "noise"


@app.command()
def triage(
    files: Annotated[list[Path], typer.Argument(help=".eml or .html files.", readable=False)],
    account: Annotated[str | None, typer.Option(help="Judge them as this account's mail.")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Judge mail files by your checklist. Stores no mail and sends nothing."""
    from kotonia.checklist.load import load_checklist
    from kotonia.model import open_model
    from kotonia.ops.feed import record
    from kotonia.triage.judge import Case, Judge

    place = Home.find(home).require()
    config = load_config(place)
    database = connect(place.database) if place.database.exists() else nullcontext()
    with database as db, closing(open_model(config.model)) as model:
        judge = Judge(model, place, config, load_checklist(place, config, db, model), db=db)
        for path, mail in each_mail(files):
            name, verdict = inert(Untrusted(str(path))), judge.judge(mail, account)
            if as_json:
                verdict = judge.completed(Case(mail, account), verdict) if verdict.card else verdict
                emit({"file": name} | record(mail, verdict))
                continue
            out.print(f"{'ALERT' if verdict.alert else 'quiet'} {verdict.score:+7.2f}  {name}")
            for text in filter(None, (verdict.summary, Untrusted(verdict.rule or ""), *verdict.warnings)):
                out.print(f"{'':15}{defang(line(text))}")


@app.command()
def why(mail_id: Annotated[int, typer.Argument(metavar="ID")], home: HomeOption = None) -> None:
    """Explain a verdict: the rule, the scores, its items' histories, the card, and what was read and hidden."""
    from kotonia.triage.explain import explain

    with open_home(home) as (_, config, db):
        out.print(explain(Items(db, config, datetime.now(UTC)), mail_id))


@app.command()
def backtest(
    checklist: Annotated[Path | None, typer.Argument(help="A checklist. Default: your HEARTBEAT.md.")] = None,
    days: Annotated[int, typer.Option(min=1, max=36500, help="How far back to go.")] = 7,
    limit: Annotated[int, typer.Option(min=1, help="At most this many mails, the newest.")] = 100,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show which recent verdicts an edited checklist would change. Changes none, and sends nothing."""
    from kotonia.checklist.load import load_checklist
    from kotonia.model import open_model
    from kotonia.ops.feed import record
    from kotonia.review.rejudge import rejudge
    from kotonia.store import verdicts
    from kotonia.triage.judge import Judge

    with open_home(home) as (place, config, db), closing(open_model(config.model)) as model:
        judge = Judge(model, place, config, load_checklist(place, config, db, model, checklist), db=db)
        recent = list(verdicts.judged(db, datetime.now(UTC) - timedelta(days=days)))[-limit:]
        with bars() as show:
            again = list(rejudge(judge, [stored for stored, _ in recent], "Judging", show))
    results = [(stored, before, after) for (stored, before), (_, after) in zip(recent, again, strict=True)]
    changed = [(stored, before, after) for stored, before, after in results if before.is_wanted != after.alert]
    for stored, before, after in changed:
        if as_json:
            emit({"id": stored.id, "alerted_before": before.is_wanted} | record(stored.mail, after))
        else:
            change = "would alert" if after.alert else "would be quiet"
            out.print(f"{stored.id:>6}  {change:14}  {defang(line(stored.mail.subject, 100))}")
            out.print(f"{'':24}{line(Untrusted(after.rule or before.rule or ''))}", style="dim")
    if not as_json:
        out.print(f"{len(changed)} of {len(results)} verdicts would change.")


@app.command()
def feedback(
    mail_id: Annotated[int | None, typer.Argument(metavar="ID")] = None,
    opinion: Annotated[Opinion | None, typer.Argument()] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the feedback on this mail.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List your feedback; the default with no ID.")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say that a mail was important or noise. Later mail like it is judged accordingly."""
    with open_home(home) as (_, config, db):
        actions = Actions(db, config, COMMAND_LINE, datetime.now(UTC))
        if listing or (mail_id is None and not undo):
            _list_feedback(db, as_json=as_json)
        elif mail_id is None or undo == bool(opinion):
            raise ConfigError("Write `kotonia feedback ID important`, `ID noise` or `ID --undo`.")
        elif undo:
            actions.undo_feedback(mail_id)
            out.print(f"The feedback on mail {mail_id} no longer counts.")
        else:
            actions.feedback(mail_id, wanted=opinion == Opinion.IMPORTANT)
            out.print(f"Mail like {mail_id} now counts as {opinion}. Undo: kotonia feedback {mail_id} --undo")


def _list_feedback(db: Db, *, as_json: bool) -> None:
    from kotonia.store import learned
    from kotonia.store.feedback import corrections

    given = [(each.stored, "important" if each.wanted else "noise") for each in corrections(db)]
    given += [(each.stored, "answered or starred") for each in learned.corrections(db)]
    rows = [(stored.id, word, line(stored.mail.sender), line(stored.mail.subject)) for stored, word in given]
    if as_json:
        for row in rows:
            emit(dict(zip(("id", "feedback", "from", "subject"), row, strict=True)))
    else:
        cells = [(number, word, defang(sender), defang(subject)) for number, word, sender, subject in rows]
        table(("ID", "Feedback", "From", "Subject"), cells)


@app.command()
def unlearn(
    address: Annotated[str, typer.Argument(help="As `kotonia why` shows it.")], home: HomeOption = None
) -> None:
    """Stop a person from counting for more because you write to them."""
    with open_home(home) as (_, config, db):
        Actions(db, config, COMMAND_LINE, datetime.now(UTC)).unlearn_person(address.strip().lower().replace("[.]", "."))
    out.print("Mail from that address is now judged like anyone's.")
