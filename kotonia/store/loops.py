"""Open loops: alerts that the owner has not dealt with, and reminders that they set."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from kotonia.errors import ConfigError
from kotonia.store import mail, verdicts
from kotonia.store.db import Db, moment, next_id, transaction
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted

_FORWARD = re.compile(r"\s*(?:fwd?|転送)\s*[:：]", re.IGNORECASE)
_SKEW = timedelta(days=1)  # between the clocks that dated a mail and its reply


@dataclass(frozen=True)
class Loop:
    id: int
    text: Untrusted  # the mail's subject, or the reminder's words
    opened: datetime
    remind: datetime | None
    raised: bool
    reminded: bool
    mail: StoredMail | None = None
    due: date | None = None
    asks_reply: bool = False
    forged: bool = False


def open_loops(db: Db) -> list[Loop]:
    """Those with a date first, soonest first; then the oldest."""
    rows = db.execute("SELECT * FROM loops WHERE NOT done").fetchall()
    loops = [(_loop(db, row), row["kept"]) for row in rows]
    still_open = [loop for loop, kept in loops if kept or not (loop.mail and replied(db, loop.mail))]
    return sorted(still_open, key=lambda loop: (loop.due or (loop.remind.date() if loop.remind else date.max), loop.id))


def add_reminder(db: Db, text: str, when: datetime) -> int:
    with transaction(db):
        loop_id = next_id(db)
        sql = "INSERT INTO loops (id, text, opened, remind) VALUES (?1, ?2, ?3, ?3)"
        db.execute(sql, (loop_id, text, when.timestamp()))
        return loop_id


def finish(db: Db, any_id: int, now: datetime) -> Loop:
    """The owner says that it is done. Any stored mail can be, which takes it off lists of unanswered mail."""
    with transaction(db):
        loop = _find(db, any_id, now)
        db.execute("UPDATE loops SET done = 1, remind = NULL WHERE id = ?", (loop.id,))
        return loop


def snooze(db: Db, any_id: int, when: datetime, now: datetime) -> Loop:
    """Say nothing of it until then, and remind the owner then. It opens again if it was closed."""
    with transaction(db):
        loop = _find(db, any_id, now)
        kept = bool(loop.mail and replied(db, loop.mail))
        sql = "UPDATE loops SET done = 0, remind = ?, kept = ? WHERE id = ?"
        db.execute(sql, (when.timestamp(), kept, loop.id))
        return loop


def mark(db: Db, loop_id: int, column: Literal["raised", "reminded"]) -> None:
    db.execute(f"UPDATE loops SET {column} = 1 WHERE id = ?", (loop_id,))


def woke(db: Db, loop_id: int, now: datetime) -> None:
    """The time that the owner chose has come."""
    db.execute("UPDATE loops SET remind = NULL, raised = 1, opened = ? WHERE id = ?", (now.timestamp(), loop_id))


def close_all_but(db: Db, open_ids: set[int]) -> None:
    """The others were answered or have lapsed, and later runs need not look at them."""
    rows = db.execute("SELECT id FROM loops WHERE NOT done").fetchall()
    db.executemany("UPDATE loops SET done = 2 WHERE id = ?", [row for row in rows if row[0] not in open_ids])


def is_done(db: Db, mail_id: int) -> bool:
    return bool(db.execute("SELECT 1 FROM loops WHERE id = ? AND done = 1", (mail_id,)).fetchone())


def replied(db: Db, stored: StoredMail) -> bool:
    """Whether the other side has written back: the owner to incoming mail, anyone to the owner's.

    A forward is no reply. Nor is the owner's mail to a third party further down the thread, or a stranger
    could close a loop by citing it in a mail that the owner answers.
    """
    if stored.answered and not stored.outgoing:
        return True
    message = stored.mail
    rows = db.execute(
        "SELECT mail.* FROM mail_references AS cited CROSS JOIN mail ON id = mail_id"
        " WHERE cited.message_id = ? AND outgoing != ? AND arrived >= ?",
        (message.message_id.raw, stored.outgoing, (stored.arrived - _SKEW).timestamp()),
    )
    for reply in (StoredMail.from_row(row).mail for row in rows.fetchall()):
        to_sender = message.sender in reply.recipients or message.reply_to in reply.recipients
        direct = reply.references[-1] == message.message_id and not _FORWARD.match(reply.subject.raw)
        if (direct or to_sender) and not (stored.outgoing and reply.automatic):
            return True
    return False


def unanswered(db: Db, since: datetime) -> list[StoredMail]:
    """Mail from people that the owner has neither answered, called done nor ruled out. Newest first."""
    found = []
    for stored in arrived_since(db, since):
        message, verdict = stored.mail, verdicts.get(db, stored.id)
        personal = not (message.bulk or message.automatic or message.list_id) or (verdict and verdict.asks_reply)
        ruled_out = verdict and not verdict.alert and verdict.by == "exact" and verdict.rule
        if personal and not ruled_out and not is_done(db, stored.id) and not replied(db, stored):
            found.append(stored)
    return found


def arrived_since(db: Db, since: datetime, *, outgoing: bool = False) -> Iterator[StoredMail]:
    """Newest first."""
    sql = "SELECT id FROM mail WHERE arrived >= ? AND outgoing = ? AND parsed IS NOT NULL ORDER BY arrived DESC"
    return (mail.get(db, row[0]) for row in db.execute(sql, (since.timestamp(), outgoing)).fetchall())


def _find(db: Db, any_id: int, now: datetime) -> Loop:
    """By the ID of a mail, of a reminder, or of the alert that a reminder caused."""
    any_id = any_id if 0 < any_id < 2**63 else 0
    if alert := db.execute("SELECT key FROM alerts WHERE id = ? AND kind = 'reminder'", (any_id,)).fetchone():
        any_id = int(alert["key"].split(":")[1])
    db.execute(
        "INSERT OR IGNORE INTO loops (id, mail_id, opened) SELECT id, id, ? FROM mail"
        " WHERE id = ? AND parsed IS NOT NULL",
        (now.timestamp(), any_id),
    )
    if not (row := db.execute("SELECT * FROM loops WHERE id = ?", (any_id,)).fetchone()):
        raise ConfigError("No mail or reminder has that ID. `kotonia todo` lists the open ones.")
    return _loop(db, row)


def _loop(db: Db, row: sqlite3.Row) -> Loop:
    remind = moment(row["remind"]) if row["remind"] else None
    state = moment(row["opened"]), remind, bool(row["raised"]), bool(row["reminded"])
    if not row["mail_id"]:
        return Loop(row["id"], Untrusted(row["text"]), *state)
    stored, verdict = mail.get(db, row["id"]), verdicts.get(db, row["id"]) or verdicts.Verdict(False, 0)
    return Loop(row["id"], stored.mail.subject, *state, stored, verdict.due, verdict.asks_reply, verdict.forged)
