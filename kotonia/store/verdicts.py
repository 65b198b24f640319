"""What was decided about each mail, and why."""

import json
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from operator import attrgetter
from typing import Literal

from kotonia.store import alerts, cards, codec
from kotonia.store.cards import ROUTINE, Card, Sum
from kotonia.store.db import Db, moment, transaction
from kotonia.store.mail import StoredMail
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted

CERTAIN = 100.0  # the score of a verdict that code gives alone
NEAR = -2.0  # the least score of a near miss

_EMPTY = Untrusted()


@dataclass(frozen=True)
class Verdict:
    alert: bool
    score: float  # higher is more wanted; the threshold is 0
    by: Literal["model", "exact", "quiet token", "feedback", "habit", "unjudged"] = "model"
    rule: str | None = None  # the checklist item that decided, word for word
    summary: Untrusted = _EMPTY
    quoted: bool = False  # the summary is the mail's own sentence
    due: date | None = None
    amount: Sum | None = None  # before there is a card: the only sum in the mail
    urgent: bool = False
    asks_reply: bool = False  # a person asks the owner for something
    forged: bool = False  # there is a warning about the sender: no urgency and no reminder
    shows_codes: bool = False  # the checklist asks for sign-in codes, so they may be pushed
    warnings: tuple[Untrusted, ...] = ()  # about the sender, or parts that could not be read
    scores: tuple[tuple[str, float], ...] = ()  # each rule's score, highest first, for `kotonia why`
    notes: tuple[str, ...] = ()  # what else moved the score or was trimmed, for `kotonia why`
    signs: tuple[float, ...] = ()  # what the highest score was made of, for `kotonia why` and `eval --fit`
    card: Card | None = None  # stored in its own table
    would_alert: bool | None = None  # only of old mail, which is judged when catching up and never alerts

    @property
    def is_wanted(self) -> bool:
        return self.alert or bool(self.would_alert)

    @property
    def is_dismissed(self) -> bool:
        """Whether a Never rule keeps it from the model."""
        return self.by == "exact" and bool(self.rule) and not self.is_wanted

    @property
    def is_near_miss(self) -> bool:
        """Whether the model nearly alerted on it. Advertising, news and receipts never count."""
        routine = self.card and self.card.kind in ROUTINE
        return not (self.is_wanted or routine or self.by in ("exact", "feedback")) and self.score > NEAR


def save(db: Db, mail_id: int, mail: Mail, verdict: Verdict) -> None:
    """The verdict, its card and its alert commit together. Mail that code judged waits for its card."""
    with transaction(db):
        if verdict.alert and (first := _alerted_twin(db, mail, verdict)):
            note = f"the same mail came before, and alerted as {first}"
            verdict = Verdict(False, -CERTAIN, "exact", notes=(note,))
            db.execute("DELETE FROM cards WHERE mail_id = ?", (mail_id,))
        elif not verdict.is_dismissed:
            cards.save(db, mail_id, verdict.card)
        db.execute(
            "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?)",
            (mail_id, time.time(), verdict.alert, verdict.score, *_columns(verdict)),
        )
        db.execute("UPDATE mail SET pending = 0 WHERE id = ?", (mail_id,))
        if verdict.alert:
            key = f"mail:{mail_id}"
            alerts.add(db, "mail", key, mail.subject, verdict.summary, mail_id=mail_id, urgent=verdict.urgent)


def save_old(db: Db, stored: StoredMail, verdict: Verdict) -> None:
    """It counts as judged when it came, and is in no digest."""
    with transaction(db):
        save(db, stored.id, stored.mail, verdict)
        db.execute("UPDATE verdicts SET judged = ? WHERE mail_id = ?", (stored.arrived.timestamp(), stored.id))
        db.execute("DELETE FROM undigested WHERE mail_id = ?", (stored.id,))


def amend(db: Db, mail_id: int, verdict: Verdict) -> None:
    """Add a card that came after the verdict, and what it says. Nothing is pushed again."""
    with transaction(db):
        db.execute("UPDATE verdicts SET due = ?, verdict = ? WHERE mail_id = ?", (*_columns(verdict), mail_id))
        cards.save(db, mail_id, verdict.card)


def get(db: Db, mail_id: int) -> Verdict | None:
    sql = "SELECT verdict, card FROM verdicts LEFT JOIN cards USING (mail_id) WHERE mail_id = ?"
    row = db.execute(sql, (mail_id,)).fetchone()
    return _verdict(row) if row else None


def judged(db: Db, since: datetime | None = None) -> Iterator[tuple[StoredMail, Verdict]]:
    """Mail judged since then, oldest first."""
    rows = db.execute(
        "SELECT mail.*, verdict, card FROM verdicts JOIN mail ON id = verdicts.mail_id LEFT JOIN cards USING (mail_id)"
        " WHERE judged >= ? ORDER BY judged",
        (since.timestamp() if since else 0,),
    )
    for row in rows:
        yield StoredMail.from_row(row), _verdict(row)


def quiet_since(db: Db, since: datetime) -> list[int]:
    """The mail that came since then and did not alert, the nearest miss first."""
    sql = "SELECT id FROM mail CROSS JOIN verdicts ON mail_id = id WHERE arrived >= ? AND NOT alert ORDER BY score DESC"
    return [row[0] for row in db.execute(sql, (since.timestamp(),))]


def standings(db: Db, mail_ids: list[int]) -> dict[int, tuple[bool, bool]]:
    """Whether each was warned of, and whether it was urgent."""
    sql = """SELECT mail_id, json_extract(verdict, '$.forged'), json_extract(verdict, '$.urgent') FROM verdicts
        WHERE mail_id IN (SELECT value FROM json_each(?))"""
    return {each: (bool(warned), bool(urgent)) for each, warned, urgent in db.execute(sql, (json.dumps(mail_ids),))}


def newest(db: Db, count: int | None, *, alerts_only: bool) -> Iterator[tuple[StoredMail, Verdict, datetime]]:
    """So many new mails, or all, each with the time of its alert, or else of its arrival. In judging order."""
    rows = db.execute(
        """SELECT mail.*, verdict, card, at FROM (
            SELECT mail.id, coalesce(created, arrived) AS at FROM verdicts JOIN mail ON mail.id = verdicts.mail_id
            LEFT JOIN alerts ON alerts.id = mail.id
            WHERE alert >= ? AND json_extract(verdict, '$.would_alert') IS NULL ORDER BY at DESC, judged DESC LIMIT ?
        ) CROSS JOIN mail USING (id) CROSS JOIN verdicts ON verdicts.mail_id = id LEFT JOIN cards ON cards.mail_id = id
        ORDER BY judged""",
        (alerts_only, min(count or -1, 2**62)),
    )
    for row in rows:
        yield StoredMail.from_row(row), _verdict(row), moment(row["at"])


def _alerted_twin(db: Db, mail: Mail, verdict: Verdict) -> int | None:
    """A mail with the same Message-ID that says the very same, and whose alert was no weaker."""
    rows = db.execute(
        "SELECT mail.*, verdict FROM mail INDEXED BY mail_message_id JOIN verdicts ON mail_id = id"
        " WHERE message_id = ? AND message_id != '' AND alert LIMIT 5",
        (mail.message_id.raw,),
    )
    words = attrgetter("sender", "subject", "text", "attachments")
    for row in rows.fetchall():
        told = codec.load(Verdict, row["verdict"])
        as_strong = told.urgent >= verdict.urgent and told.forged <= verdict.forged
        if as_strong and words(StoredMail.from_row(row).mail) == words(mail):
            return int(row["id"])
    return None


def _columns(verdict: Verdict) -> tuple[str | None, str]:
    return verdict.due.isoformat() if verdict.due else None, codec.dump(replace(verdict, card=None))


def _verdict(row: sqlite3.Row) -> Verdict:
    verdict = codec.load(Verdict, row["verdict"])
    return replace(verdict, card=codec.load(Card, row["card"])) if row["card"] else verdict
