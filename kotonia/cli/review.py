"""`kotonia review`."""

import sys
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from kotonia.cli.bars import bars
from kotonia.cli.common import HomeOption, JsonOption, emit, open_home
from kotonia.cli.console import err, out
from kotonia.home import Home
from kotonia.trust import Untrusted, defang, line

if TYPE_CHECKING:
    from kotonia.review.report import Report
    from kotonia.review.suggest import Suggestion

app = typer.Typer()


@app.command()
def review(
    days: Annotated[int, typer.Option(min=1, max=3650, help="How far back to go.")] = 30,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Hold your checklist against what you answered, starred or never opened, and suggest lines. Sends nothing."""
    from kotonia.agenda.items import Items
    from kotonia.agenda.lines import Lines
    from kotonia.checklist.load import load_checklist
    from kotonia.model import open_model
    from kotonia.ops.sync import Sync
    from kotonia.review.rejudge import past_mail, rejudge
    from kotonia.review.report import Report
    from kotonia.review.scorecard import score
    from kotonia.review.suggest import Suggester
    from kotonia.triage.judge import Judge

    with open_home(home) as (place, config, db):
        now = datetime.now(config.zone)
        with closing(open_model(config.model)) as model, bars() as show:
            sync = Sync(db, place, config, now - timedelta(days), show, now)
            for account in config.accounts:
                sync.index(account, ())
            checklist = load_checklist(place, config, db, model)
            judge = Judge(model, place, config, checklist, db=db, habits=False)
            scorecard = score(db, rejudge(judge, past_mail(db, sync.since), "Judging", show))
            suggestions = [] if as_json else Suggester(db, place, config, model, scorecard, show).suggestions()
        for problem in (*sync.errors, *checklist.problems):
            err.print(line(Untrusted(problem), 1000))
        if as_json:
            for each in scorecard.mails:
                mail, verdict = each.stored.mail, each.verdict
                heading = {"id": each.stored.id, "from": line(mail.from_line), "subject": line(mail.subject, 1000)}
                emit(heading | {"would_alert": verdict.alert, "rule": verdict.rule, "owner": each.deed})
        else:
            report = Report(Lines(Items(db, config, now)), scorecard)
            out.print(defang("\n\n".join(report.screen(checklist, suggestions))))
            if _is_at_a_terminal():
                _walk(report, suggestions, place)
    raise typer.Exit(int(bool(sync.errors)))


def _is_at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _walk(report: "Report", suggestions: "Sequence[Suggestion]", home: Home) -> None:
    """The lines first, since each that is taken settles several mails."""
    from kotonia.agenda.actions import COMMAND_LINE, Actions
    from kotonia.home.files import read_text, rewrite
    from kotonia.home.markdown import with_item
    from kotonia.review.scorecard import ids

    items, scorecard, settled = report.lines.items, report.scorecard, set[int]()
    for suggestion in suggestions:
        if _agrees(report.suggestion(suggestion), "Add it to HEARTBEAT.md?"):
            rewrite(home.checklist, with_item(read_text(home.checklist), suggestion.line))
            settled.update(ids(suggestion.changes))
    asked = [(each, report.miss(each)) for each in reversed(scorecard.misses)]
    asked += [(alerts[-1], report.noisy(alerts)) for alerts in scorecard.noise]
    for each, text in asked:
        if each.stored.id in settled or each.said is not None:
            continue
        if (wanted := _agrees(text, "Do you want an alert for mail like this?")) is not None:
            actions = Actions(items.db, items.config, COMMAND_LINE, datetime.now(items.config.zone))
            actions.feedback(each.stored.id, wanted=wanted, reaches_items=False)


def _agrees(text: str, question: str) -> bool | None:
    """One key. None if the owner skips it."""
    out.print(f"\n{defang(text)}\n{question} [y]es, [n]o, [s]kip, [q]uit: ", end="")
    while (key := typer.getchar().lower()) not in ("y", "n", "s", "q"):
        pass
    out.print(key)
    if key == "q":
        raise typer.Exit
    return {"y": True, "n": False}.get(key)
