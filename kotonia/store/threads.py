"""Which mails belong together, and how a later one was found to bear on an earlier one."""

import json
from typing import Literal

from kotonia.store.db import Db
from kotonia.store.mail import StoredMail

LONGEST = 100  # mails of one thread; the newest count

Relation = Literal["ends", "updates", "separate"]


def members(db: Db, stored: StoredMail) -> list[int]:
    """The mail's thread, oldest first. Anyone can cite a thread, so being in one proves nothing."""
    names = [name.raw for name in (stored.mail.message_id, *stored.mail.references) if name]
    rows = db.execute(
        """WITH names (name) AS (SELECT value FROM json_each(:names)), found (id) AS (
            SELECT :id UNION SELECT id FROM mail WHERE message_id IN names
            UNION SELECT mail_id FROM mail_references WHERE message_id IN names
            UNION SELECT id FROM mail WHERE thread = (SELECT thread FROM mail WHERE id = :id)
        ) SELECT id FROM found CROSS JOIN mail USING (id) WHERE parsed IS NOT NULL
        ORDER BY id = :id DESC, arrived DESC LIMIT :most""",
        {"names": json.dumps(names), "id": stored.id, "most": LONGEST},
    )
    sql = "SELECT id FROM mail WHERE id IN (SELECT value FROM json_each(?)) ORDER BY arrived, id"
    ids = json.dumps([row[0] for row in rows])
    return [row[0] for row in db.execute(sql, (ids,))]


def relate(db: Db, earlier: int, later: int, relation: Relation) -> None:
    db.execute("INSERT OR REPLACE INTO relations VALUES (?, ?, ?)", (earlier, later, relation))


def relations(db: Db, later: int) -> dict[int, Relation]:
    """By each earlier mail that it has been compared with."""
    return dict(db.execute("SELECT earlier, relation FROM relations WHERE later = ?", (later,)).fetchall())


def related(db: Db, mail_id: int) -> list[int]:
    """The earlier and later mail that was found to be about the same."""
    sql = """SELECT later FROM relations WHERE earlier = ?1 AND relation != 'separate'
        UNION SELECT earlier FROM relations WHERE later = ?1 AND relation != 'separate'"""
    return [row[0] for row in db.execute(sql, (mail_id,))]


def awaits(db: Db, mail_id: int) -> bool | None:
    """Whether a sent mail asks for an answer. None until the model has read it."""
    row = db.execute("SELECT awaits FROM sent_readings WHERE mail_id = ?", (mail_id,)).fetchone()
    return bool(row[0]) if row else None


def save_awaits(db: Db, mail_id: int, *, awaits: bool) -> None:
    db.execute("INSERT OR REPLACE INTO sent_readings VALUES (?, ?)", (mail_id, awaits))
