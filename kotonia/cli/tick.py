"""What `kotonia tick` does. It uses neither Typer nor Rich, whose loading would be a fifth of an idle run."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from kotonia import heartbeat
from kotonia.cli.bars import bars
from kotonia.errors import KotoniaError
from kotonia.home import Home
from kotonia.store import old_mail
from kotonia.store.db import Db, connect
from kotonia.store.runs import Report
from kotonia.trust import Untrusted, line


def tick(home: Path | None, *, as_json: bool) -> int:
    """The exit status."""
    try:
        with bars() as show:
            report = heartbeat.run(Home.find(home), show=show)
    except (KotoniaError, OSError) as error:
        if as_json:
            _emit(Report(errors=[str(error)]))
        raise
    if as_json:
        _emit(report)
    else:
        print(f"{report.new} new, {report.judged} judged, {report.alerts} to tell you about.", end="")
        print(" See `kotonia feed`." if report.alerts else "")
        with connect(Home.find(home).database) as db:
            if old_mail.state(db).active:
                _tell_how_far(db)
    for problem in report.errors:
        print(f"kotonia: {line(Untrusted(problem), 2000)}", file=sys.stderr)
    return 1 if report.errors else 0


def _tell_how_far(db: Db) -> None:
    from kotonia.agenda import catching_up

    if note := catching_up.note(db):
        print(f"{line(Untrusted(note.en), 2000)} Each run goes on.")


def _emit(report: Report) -> None:
    print(json.dumps(asdict(report), ensure_ascii=False), flush=True)
