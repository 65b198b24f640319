"""Everything that the owner is to be told. Adding a row is all it takes: the outbox reads this table."""

import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from kotonia.store.db import Db, moment, next_id, transaction
from kotonia.store.items import Reason
from kotonia.trust import Untrusted

Kind = Literal["mail", "reminder", "task", "approval", "digest", "notice"]


@dataclass(frozen=True)
class Reminder:
    reason: Reason
    item_id: int | None = None
    latest: datetime | None = None  # quiet hours may not hold it past this


@dataclass(frozen=True)
class Alert:
    id: int
    kind: Kind
    created: datetime
    mail_id: int | None
    title: Untrusted
    body: Untrusted
    urgent: bool
    key: str
    reminder: Reminder | None = None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Alert":
        text = Untrusted(row["title"]), Untrusted(row["body"])
        created, urgent = moment(row["created"]), bool(row["urgent"])
        reminder = row["reason"] and Reminder(row["reason"], row["item_id"], row["latest"] and moment(row["latest"]))
        return cls(row["id"], row["kind"], created, row["mail_id"], *text, urgent, row["key"], reminder)


def add(
    db: Db,
    kind: Kind,
    key: str,
    title: Untrusted,
    body: Untrusted,
    *,
    mail_id: int | None = None,
    urgent: bool = False,
    reminder: Reminder | None = None,
    now: datetime | None = None,
) -> bool:
    """Queue an alert unless one with this key was ever queued. Returns whether it is new."""
    with transaction(db):
        if db.execute("SELECT 1 FROM alerts WHERE key = ?", (key,)).fetchone():
            return False
        alert_id = mail_id if kind == "mail" else next_id(db)
        created = (now or datetime.now(UTC)).timestamp()
        db.execute(
            "INSERT INTO alerts (id, key, kind, created, mail_id, title, body, urgent) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (alert_id, key, kind, created, mail_id, title.raw, body.raw, urgent),
        )
        if reminder:
            values = reminder.reason, reminder.item_id, reminder.latest and reminder.latest.timestamp(), alert_id
            db.execute("UPDATE alerts SET reason = ?, item_id = ?, latest = ? WHERE id = ?", values)
        return True


def reword(db: Db, alert_id: int, mail_id: int | None, title: Untrusted, body: Untrusted) -> None:
    sql = "UPDATE alerts SET mail_id = ?, title = ?, body = ? WHERE id = ?"
    db.execute(sql, (mail_id, title.raw, body.raw, alert_id))


def since(db: Db, start: datetime | None = None) -> list[Alert]:
    """Oldest first."""
    sql = "SELECT * FROM alerts WHERE created >= ? ORDER BY created, id"
    return [Alert.from_row(row) for row in db.execute(sql, (start.timestamp() if start else 0,))]


def not_for_mail(db: Db, count: int | None) -> list[Alert]:
    """The newest so many reminders, reports and notices, or all of them. Oldest first."""
    sql = "SELECT * FROM alerts WHERE kind != 'mail' ORDER BY created DESC, id DESC LIMIT ?"
    return [Alert.from_row(row) for row in db.execute(sql, (min(count or -1, 2**62),))][::-1]


def count(db: Db) -> int:
    """Alerts about mail and tasks; digests and notices about Kotonia itself are left out."""
    return int(db.execute("SELECT count(*) FROM alerts WHERE kind NOT IN ('digest', 'notice')").fetchone()[0])
