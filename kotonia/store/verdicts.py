"""What was decided about each mail, and why."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from kotonia.store import alerts, codec
from kotonia.store.db import Db, transaction
from kotonia.store.mail import StoredMail
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted

_EMPTY = Untrusted()


@dataclass(frozen=True)
class Verdict:
    alert: bool
    score: float  # higher is more wanted; the threshold is 0
    by: Literal["model", "exact", "quiet token", "feedback", "unjudged"] = "model"
    rule: str | None = None  # the checklist item that decided, word for word
    summary: Untrusted = _EMPTY
    quoted: bool = False  # the summary is the mail's own sentence
    due: date | None = None
    urgent: bool = False
    asks_reply: bool = False  # a person asks the owner for something
    forged: bool = False  # authentication failed: no urgency and no reminder
    warnings: tuple[Untrusted, ...] = ()  # about the sender, or parts that could not be read
    scores: tuple[tuple[str, float], ...] = ()  # each rule's score, highest first, for `kotonia why`
    notes: tuple[str, ...] = ()  # what else moved the score or was trimmed, for `kotonia why`


def save(db: Db, mail_id: int, mail: Mail, verdict: Verdict) -> None:
    """The verdict and its alert commit together."""
    due = verdict.due.isoformat() if verdict.due else None
    with transaction(db):
        db.execute(
            "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?)",
            (mail_id, time.time(), verdict.alert, verdict.score, due, codec.dump(verdict)),
        )
        db.execute("UPDATE mail SET pending = 0 WHERE id = ?", (mail_id,))
        if verdict.alert:
            key = f"mail:{mail_id}"
            alerts.add(db, "mail", key, mail.subject, verdict.summary, mail_id=mail_id, urgent=verdict.urgent)


def get(db: Db, mail_id: int) -> Verdict | None:
    row = db.execute("SELECT verdict FROM verdicts WHERE mail_id = ?", (mail_id,)).fetchone()
    return codec.load(Verdict, row["verdict"]) if row else None


def judged(db: Db, since: datetime | None = None, *, alerts_only: bool = False) -> Iterator[tuple[StoredMail, Verdict]]:
    """Mail judged since then, oldest first."""
    rows = db.execute(
        "SELECT mail.*, verdict FROM verdicts JOIN mail ON id = mail_id WHERE judged >= ? AND alert >= ?"
        " ORDER BY judged",
        (since.timestamp() if since else 0, alerts_only),
    )
    for row in rows:
        yield StoredMail.from_row(row), codec.load(Verdict, row["verdict"])
