"""What was asked and answered in chat, so that a conversation can be resumed."""

from dataclasses import dataclass
from datetime import datetime

from kotonia.store.db import Db, moment, transaction
from kotonia.trust import Untrusted


@dataclass(frozen=True)
class Exchange:
    at: datetime
    question: str
    answer: Untrusted
    cited: tuple[int, ...]  # mail ids


def add(db: Db, conversation: int | None, exchange: Exchange) -> int:
    """Returns the conversation's number, which is a new one if none is given."""
    with transaction(db):
        conversation = conversation or newest_number(db) + 1
        exchange_id = db.execute(
            "INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?)",
            (conversation, exchange.at.timestamp(), exchange.question, exchange.answer.raw),
        ).lastrowid
        db.executemany(
            "INSERT INTO exchange_mail SELECT ?, id FROM mail WHERE id = ?",
            [(exchange_id, mail_id) for mail_id in exchange.cited],
        )
        return conversation


def newest_number(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(conversation), 0) FROM exchanges").fetchone()[0])


def ending(db: Db, conversation: int, limit: int) -> list[Exchange]:
    """The last exchanges of a conversation, oldest first."""
    sql = "SELECT * FROM exchanges WHERE conversation = ? ORDER BY id DESC LIMIT ?"
    return [
        Exchange(moment(row["at"]), row["question"], Untrusted(row["answer"]), _cited(db, row["id"]))
        for row in reversed(db.execute(sql, (conversation, limit)).fetchall())
    ]


def recent(db: Db, limit: int) -> list[tuple[int, datetime, str]]:
    """The number, last use and first question of each conversation, the last used first."""
    rows = db.execute(
        "SELECT conversation, max(at),"
        " (SELECT question FROM exchanges WHERE conversation = e.conversation ORDER BY id LIMIT 1)"
        " FROM exchanges AS e GROUP BY conversation ORDER BY max(id) DESC LIMIT ?",
        (limit,),
    )
    return [(number, moment(at), question) for number, at, question in rows]


def questions(db: Db, limit: int) -> list[str]:
    """What the owner last typed, in any conversation, oldest first."""
    rows = db.execute("SELECT question FROM exchanges ORDER BY id DESC LIMIT ?", (limit,)).fetchall()
    return [row[0] for row in reversed(rows)]


def _cited(db: Db, exchange_id: int) -> tuple[int, ...]:
    sql = "SELECT mail_id FROM exchange_mail WHERE exchange_id = ? ORDER BY rowid"
    return tuple(row[0] for row in db.execute(sql, (exchange_id,)))
