"""What `kotonia tick` does. It uses neither Typer nor Rich, whose loading would be a fifth of an idle run."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from kotonia import heartbeat
from kotonia.errors import KotoniaError
from kotonia.home import Home
from kotonia.store.runs import Report
from kotonia.trust import Untrusted, line


def tick(home: Path | None, *, as_json: bool) -> int:
    """The exit status."""
    try:
        report = heartbeat.run(Home.find(home))
    except (KotoniaError, OSError) as error:
        if as_json:
            _emit(Report(errors=[str(error)]))
        raise
    if as_json:
        _emit(report)
    else:
        print(f"{report.new} new, {report.judged} judged, {report.alerts} to tell you about.", end="")
        print(" See `kotonia feed`." if report.alerts else "")
    for problem in report.errors:
        print(f"kotonia: {line(Untrusted(problem), 2000)}", file=sys.stderr)
    return 1 if report.errors else 0


def _emit(report: Report) -> None:
    print(json.dumps(asdict(report), ensure_ascii=False), flush=True)
