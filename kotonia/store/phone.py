"""What has come from the owner's phone: presses, and messages that wait for an answer."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from kotonia.store import codec
from kotonia.store.db import Db, get_state, set_state, transaction
from kotonia.trust import Untrusted

_KEPT = timedelta(days=2)  # Telegram offers a message for one


@dataclass(frozen=True)
class PhoneMessage:
    channel: str
    text: str
    forwarded: bool = False  # then the text is left out, because it is not the owner's
    about_mail: tuple[int, ...] = ()  # it replies to an alert
    about_text: Untrusted | None = None  # it replies to a forwarded message


def signing_key(db: Db) -> bytes:
    with transaction(db):
        if not (key := get_state(db, "button key")):
            set_state(db, "button key", key := secrets.token_hex(32))
        return bytes.fromhex(key)


def mark_of(db: Db, number: int) -> str:
    """Four digits of what the ID means here. In a home that was restored whole, it may come to mean something else."""
    sql = """SELECT digest FROM mail WHERE id = ?1 UNION ALL SELECT call FROM approvals WHERE id = ?1
        UNION ALL SELECT * FROM (SELECT step FROM steps WHERE item_id = ?1 ORDER BY rowid LIMIT 1)"""
    row = db.execute(sql, (number,)).fetchone()
    return hashlib.sha256(row[0].encode() if row else b"").hexdigest()[:4]


def note_press(db: Db, action: str, item: int, expires: int) -> bool:
    """Whether it is the first."""
    return bool(db.execute("INSERT OR IGNORE INTO presses VALUES (?, ?, ?)", (action, item, expires)).rowcount)


def presses_on(db: Db, item: int) -> set[str]:
    return {action for (action,) in db.execute("SELECT action FROM presses WHERE item = ?", (item,))}


@contextmanager
def asking(db: Db, question: int) -> Iterator[None]:
    """While chat waits for a press. A later one is told that it is too late."""
    set_state(db, "asked", question)
    try:
        yield
    finally:
        set_state(db, "asked", None)


def is_asked(db: Db, question: int) -> bool:
    return bool(get_state(db, "asked") == question)


def add(db: Db, key: str, message: PhoneMessage, now: datetime) -> None:
    with transaction(db):
        db.execute("DELETE FROM phone_messages WHERE message IS NULL AND received < ?", ((now - _KEPT).timestamp(),))
        sql = "INSERT OR IGNORE INTO phone_messages (key, received, message) VALUES (?, ?, ?)"
        db.execute(sql, (key, now.timestamp(), codec.dump(message)))


def waiting(db: Db) -> list[int]:
    """Oldest first, including the one that is being answered."""
    return [number for (number,) in db.execute("SELECT id FROM phone_messages WHERE message IS NOT NULL ORDER BY id")]


def begin(db: Db, number: int) -> tuple[PhoneMessage, int]:
    """The message, and how often an answer to it was begun before."""
    sql = "UPDATE phone_messages SET begun = begun + 1 WHERE id = ? RETURNING message, begun - 1"
    text, before = db.execute(sql, (number,)).fetchall()[0]
    return codec.load(PhoneMessage, text), before


def finish(db: Db, number: int) -> None:
    db.execute("UPDATE phone_messages SET message = NULL WHERE id = ?", (number,))
