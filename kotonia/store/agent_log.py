"""Every tool call of the agent, every decision about one, and what the owner did to an item."""

from dataclasses import dataclass
from datetime import datetime

from kotonia.store.db import Db, moment, transaction
from kotonia.trust import Untrusted

KEPT = 10_000


@dataclass(frozen=True)
class LogEntry:
    at: datetime
    origin: str  # "chat", "owner" (the command line), "phone: " and a channel, or the task
    call: Untrusted
    decision: str
    detail: Untrusted


def add(db: Db, entry: LogEntry) -> None:
    with transaction(db):
        newest = db.execute(
            "INSERT INTO agent_log VALUES (NULL, ?, ?, ?, ?, ?)",
            (entry.at.timestamp(), entry.origin, entry.call.raw, entry.decision, entry.detail.raw),
        ).lastrowid
        db.execute("DELETE FROM agent_log WHERE id <= ? - ?", (newest, KEPT))


def latest(db: Db, limit: int) -> list[LogEntry]:
    """Oldest first."""
    rows = db.execute("SELECT * FROM agent_log ORDER BY id DESC LIMIT ?", (limit,)).fetchall()
    return [
        LogEntry(moment(at), origin, Untrusted(call), decision, Untrusted(detail))
        for _, at, origin, call, decision, detail in reversed(rows)
    ]
