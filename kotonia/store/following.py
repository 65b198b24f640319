"""How far each mail has been followed: into items, and to the earlier items that it may be about."""

import json

from kotonia.store import threads
from kotonia.store.db import Db
from kotonia.store.mail import ATTEMPTS, StoredMail

TRIES = 3  # to compare one mail with earlier items


def stale(db: Db, most: int) -> list[int]:
    """Mail that was judged, read, answered or moved since it was last followed. Oldest first."""
    sql = "SELECT id FROM followed CROSS JOIN mail ON id = mail_id WHERE stale ORDER BY arrived, id LIMIT ?"
    return [row[0] for row in db.execute(sql, (most,))]


def mark_stale(db: Db, mail_id: int) -> None:
    db.execute("UPDATE followed SET stale = 1 WHERE mail_id = ?", (mail_id,))


def mark_open_stale(db: Db) -> None:
    db.execute("UPDATE followed SET stale = 1 WHERE mail_id IN (SELECT mail_id FROM items WHERE closed IS NULL)")


def mark_fresh(db: Db, mail_id: int) -> None:
    db.execute("INSERT INTO followed (mail_id, stale) VALUES (?, 0) ON CONFLICT DO UPDATE SET stale = 0", (mail_id,))


def mark_itemized(db: Db, mail_id: int) -> bool:
    """Whether it is the first time."""
    return bool(db.execute("UPDATE followed SET itemized = 1 WHERE mail_id = ? AND NOT itemized", (mail_id,)).rowcount)


def set_tries(db: Db, mail_id: int, tries: int) -> None:
    db.execute("UPDATE followed SET tries = ? WHERE mail_id = ?", (tries, mail_id))


def compare_later_mail(db: Db, earlier: StoredMail) -> None:
    """A backlog is read newest first, so a receipt may have been followed before its bill."""
    later = "SELECT 1 FROM mail CROSS JOIN followed ON mail_id = id WHERE arrived >= ? AND id != ? AND itemized"
    if not db.execute(later, (earlier.arrived.timestamp() - 1, earlier.id)).fetchone():
        return
    db.execute(
        """UPDATE followed SET tries = :tries WHERE itemized AND mail_id IN (
            SELECT id FROM mail WHERE (arrived, id) > (SELECT arrived, id FROM mail WHERE id = :id) AND id IN (
                SELECT value FROM json_each(:thread) UNION SELECT * FROM (
                    SELECT id FROM mail INDEXED BY mail_sender WHERE sender = :sender ORDER BY id DESC LIMIT :most
                )
            )
        )""",
        {"tries": TRIES, "id": earlier.id, "sender": earlier.mail.sender.raw, "most": threads.LONGEST}
        | {"thread": json.dumps(threads.members(db, earlier))},
    )


def uncompared(db: Db) -> dict[int, int]:
    """Each mail that waits for it, with the tries that it has left. Oldest first."""
    sql = "SELECT id, tries FROM followed CROSS JOIN mail ON id = mail_id WHERE tries ORDER BY arrived, id"
    return dict(db.execute(sql).fetchall())


def senders_unread(db: Db) -> dict[str, float]:
    """Each sender with mail that the model is still to read, and when the first such mail came."""
    sql = """SELECT sender, min(arrived) FROM mail WHERE attempts < ? AND id IN (
        SELECT id FROM mail WHERE pending UNION SELECT mail_id FROM cards WHERE card IS NULL
        UNION SELECT mail_id FROM cards CROSS JOIN verdicts USING (mail_id)
        WHERE card IS NOT NULL AND json_extract(card, '$.facts') IS NULL
    ) GROUP BY sender"""
    return dict(db.execute(sql, (ATTEMPTS,)).fetchall())
