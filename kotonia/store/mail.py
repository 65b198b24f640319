"""Stored mail, from its arrival as bytes to the `Mail` that was read from them."""

import hashlib
import sqlite3
from dataclasses import dataclass
from datetime import datetime

from kotonia.errors import ConfigError
from kotonia.store import codec, correspondents, events
from kotonia.store.db import Db, moment, next_id, transaction
from kotonia.text.mail import Mail
from kotonia.text.words import indexed

ATTEMPTS = 3  # to parse or to judge one mail, after which the owner gets what is known of it


@dataclass(frozen=True)
class Arrival:
    """A message as a mailbox hands it over."""

    account: str
    folder: str
    raw: bytes
    arrived: datetime
    gmail_id: str | None = None
    outgoing: bool = False
    seen: bool = False
    answered: bool = False
    starred: bool = False
    thread: str | None = None


@dataclass(frozen=True)
class StoredMail:
    id: int
    account: str
    folder: str
    arrived: datetime
    outgoing: bool
    seen: bool
    answered: bool
    mail: Mail
    starred: bool = False

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "StoredMail":
        """From `SELECT mail.*`, for a mail whose `parsed` is not NULL."""
        flags = bool(row["outgoing"]), bool(row["seen"]), bool(row["answered"])
        mail = codec.load(Mail, row["parsed"])
        return cls(row["id"], row["account"], row["folder"], moment(row["arrived"]), *flags, mail, bool(row["starred"]))


def add(db: Db, arrival: Arrival, *, judge: bool = True) -> tuple[int, bool]:
    """Store a message once. Returns its id, and whether it newly waits for a verdict.

    A copy that was only indexed (sent mail, `kotonia sync`) starts to wait when a watched folder brings it too.
    """
    digest = hashlib.sha256(arrival.raw.replace(b"\r\n", b"\n")).hexdigest()
    with transaction(db):
        judge = judge and not db.execute("SELECT 1 FROM forgotten WHERE digest = ?", (digest,)).fetchone()
        known = db.execute(
            "SELECT id, account FROM mail WHERE digest = ? OR gmail_id = ?", (digest, arrival.gmail_id)
        ).fetchone()
        if known:
            if judge and known["account"] != arrival.account:
                db.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", (known["id"], arrival.account))
            promoted = (
                judge
                and db.execute(
                    "UPDATE mail SET pending = 1 WHERE id = ? AND NOT pending"
                    " AND NOT EXISTS (SELECT 1 FROM verdicts WHERE mail_id = mail.id)",
                    (known["id"],),
                ).rowcount
            )
            return known["id"], bool(promoted)
        mail_id = next_id(db)
        db.execute(
            "INSERT INTO mail (id, digest, gmail_id, account, folder, arrived, outgoing, seen, answered, starred,"
            " thread, pending) VALUES (:id, :digest, :gmail_id, :account, :folder, :at, :outgoing, :seen, :answered,"
            " :starred, :thread, :judge)",
            vars(arrival) | {"id": mail_id, "digest": digest, "at": arrival.arrived.timestamp(), "judge": judge},
        )
        db.execute("INSERT INTO unparsed VALUES (?, ?)", (mail_id, arrival.raw))
        return mail_id, judge


def has_copies(db: Db) -> bool:
    return bool(db.execute("SELECT 1 FROM copies").fetchone())


def take_copies(db: Db) -> list[tuple[int, str]]:
    """Each mail that has since turned up in a further account, with that account. Call it in a transaction."""
    sql = "DELETE FROM copies WHERE mail_id NOT IN (SELECT mail_id FROM unparsed) RETURNING mail_id, account"
    return [(mail_id, account) for mail_id, account in db.execute(sql).fetchall()]


def reopen(db: Db, mail_id: int, account: str) -> None:
    """Let a mail that has not alerted wait for a verdict as that account's."""
    db.execute("DELETE FROM undigested WHERE mail_id = ?", (mail_id,))
    db.execute("DELETE FROM verdicts WHERE mail_id = ?", (mail_id,))
    db.execute("UPDATE mail SET account = ?, pending = 1, attempts = 0 WHERE id = ?", (account, mail_id))


def set_flags(db: Db, mail_id: int, *, seen: bool, answered: bool, starred: bool = False) -> None:
    db.execute("UPDATE mail SET seen = ?, answered = ?, starred = ? WHERE id = ?", (seen, answered, starred, mail_id))


def next_unparsed(db: Db) -> tuple[int, bytes, datetime] | None:
    row = db.execute(
        "SELECT id, raw, arrived FROM unparsed CROSS JOIN mail ON id = mail_id ORDER BY mail_id LIMIT 1"
    ).fetchone()
    return (row["id"], row["raw"], moment(row["arrived"])) if row else None


def attempts(db: Db, mail_id: int) -> int:
    return int(db.execute("SELECT attempts FROM mail WHERE id = ?", (mail_id,)).fetchone()[0])


def count_attempt(db: Db, mail_id: int, step: int = 1) -> int:
    """Committed before the work, so that a mail that kills the process is counted too."""
    sql = "UPDATE mail SET attempts = attempts + ? WHERE id = ? RETURNING attempts"
    return int(db.execute(sql, (step, mail_id)).fetchall()[0][0])


def save_parsed(db: Db, mail_id: int, mail: Mail) -> None:
    """Replace the bytes by what was read from them."""
    with transaction(db):
        if not db.execute("DELETE FROM unparsed WHERE mail_id = ?", (mail_id,)).rowcount:
            return  # another process read it meanwhile
        db.execute(
            "UPDATE mail SET message_id = ?, sender = ?, sender_name = ?, subject = ?, parsed = ?, attempts = 0"
            " WHERE id = ?",
            (
                mail.message_id.raw,
                mail.sender.raw,
                mail.sender_name.raw,
                mail.subject.raw,
                codec.dump(mail),
                mail_id,
            ),
        )
        references = [(mail_id, reference.raw) for reference in mail.references]
        db.executemany("INSERT OR IGNORE INTO mail_references VALUES (?, ?)", references)
        _index_words(db, mail_id, mail)
        correspondents.index(db, mail_id, mail)
        events.index(db, mail_id, mail)


def get(db: Db, mail_id: int) -> StoredMail:
    """An item's ID means its latest mail."""
    sql = "SELECT * FROM mail WHERE id = coalesce((SELECT mail_id FROM items WHERE id = ?1), ?1) AND parsed IS NOT NULL"
    if not 0 < mail_id < 2**63 or not (row := db.execute(sql, (mail_id,)).fetchone()):
        raise ConfigError(f"There is no mail {mail_id}. `kotonia feed --all` lists the IDs.")
    return StoredMail.from_row(row)


def pending(db: Db) -> list[int]:
    """Mail that is read and waits for a verdict: newest first, one from each sender in turn."""
    rows = db.execute(
        "SELECT id FROM mail INDEXED BY mail_pending WHERE pending AND parsed IS NOT NULL"
        " ORDER BY row_number() OVER (PARTITION BY sender ORDER BY arrived DESC, id DESC), arrived DESC, id DESC"
    )
    return [row["id"] for row in rows]


def watched_since(db: Db, since: datetime) -> list[int]:
    """Others' mail that has been in a watched folder."""
    sql = """SELECT id FROM mail WHERE arrived >= ? AND parsed NOTNULL AND NOT outgoing
        AND EXISTS (SELECT 1 FROM places JOIN cursors ON cursors.id = cursor_id WHERE mail_id = mail.id AND watched)"""
    return [row[0] for row in db.execute(sql, (since.timestamp(),))]


def backlog(db: Db) -> int:
    return int(db.execute("SELECT count(*) FROM mail WHERE pending").fetchone()[0])


def _index_words(db: Db, mail_id: int, mail: Mail) -> None:
    body = "\n".join(part.raw for part in (mail.text, *mail.attachments, *mail.recipients))
    db.execute(
        "INSERT INTO mail_search (rowid, subject, sender, body)"
        " SELECT (CAST(arrived / 86400 AS INTEGER) << 32) + id, ?, ?, ? FROM mail WHERE id = ?",
        (*map(indexed, (mail.subject.raw, mail.from_line.raw, body)), mail_id),
    )
