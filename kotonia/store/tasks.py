"""How far each task has got, and what the model has said about mail for them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from kotonia.store import codec
from kotonia.store.db import Db, moment


@dataclass(frozen=True)
class TaskState:
    slot: datetime  # wall-clock time; no slot up to here runs again
    ran: datetime | None = None
    newest: int = 0  # the ID of the last mail that was stored when it ran
    owed: bool = False  # it has started, and has neither finished nor been given up
    attempts: int = 0  # since it last ran to its end
    failing: bool = False  # the owner has been told so
    result: tuple[str, ...] = ()  # the ids behind the last report
    known: tuple[str, ...] = ()  # every finding ever reported, oldest first


def states(db: Db) -> dict[str, TaskState]:
    return {text: codec.load(TaskState, state) for text, state in db.execute("SELECT * FROM tasks")}


def save(db: Db, text: str, state: TaskState) -> None:
    db.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?)", (text, codec.dump(state)))


def forget(db: Db, texts: Collection[str]) -> None:
    db.executemany("DELETE FROM tasks WHERE text = ?", [(text,) for text in texts])


def matched(db: Db, mail_id: int, topic: str) -> bool | None:
    sql = "SELECT matches FROM topic_matches WHERE mail_id = ? AND topic = ?"
    row = db.execute(sql, (mail_id, topic)).fetchone()
    return bool(row[0]) if row else None


def save_match(db: Db, mail_id: int, topic: str, matches: bool) -> None:
    db.execute("INSERT OR REPLACE INTO topic_matches VALUES (?, ?, ?)", (mail_id, topic, matches))


def newest_mail(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM mail").fetchone()[0])


def first_arrival(db: Db) -> datetime | None:
    first = db.execute("SELECT min(arrived) FROM mail").fetchone()[0]
    return None if first is None else moment(first)


def due_between(db: Db, first: str, last: str) -> list[int]:
    """Mail whose verdict has a due date within these ISO dates."""
    return [row[0] for row in db.execute("SELECT mail_id FROM verdicts WHERE due BETWEEN ? AND ?", (first, last))]
