"""The record of recent runs."""

import json
import time
from dataclasses import asdict, dataclass, field
from datetime import datetime

from kotonia.store.db import Db, moment, transaction

KEPT = 1000


@dataclass
class Report:
    new: int = 0
    judged: int = 0
    alerts: int = 0
    errors: list[str] = field(default_factory=list)
    model_tokens: int = 0


@dataclass(frozen=True)
class Run:
    started: datetime
    finished: datetime | None  # None while it runs, or if it was killed
    report: Report


def start(db: Db) -> int:
    with transaction(db):
        run_id = int(db.execute("INSERT INTO runs (started) VALUES (?) RETURNING id", (time.time(),)).fetchall()[0][0])
        db.execute("DELETE FROM runs WHERE id <= ?", (run_id - KEPT,))
        return run_id


def finish(db: Db, run_id: int, report: Report) -> None:
    sql = "UPDATE runs SET finished = ?, report = ? WHERE id = ?"
    db.execute(sql, (time.time(), json.dumps(asdict(report)), run_id))


def latest(db: Db, limit: int = 1) -> list[Run]:
    """Newest first."""
    return [
        Run(moment(started), moment(finished) if finished else None, Report(**json.loads(report or "{}")))
        for _, started, finished, report in db.execute("SELECT * FROM runs ORDER BY id DESC LIMIT ?", (limit,))
    ]
