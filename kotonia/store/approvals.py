"""Network calls that wait for the owner, and those that were allowed. A call is its canonical JSON."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from kotonia.store.db import Db, moment, next_id
from kotonia.trust import Untrusted

LIFETIME = timedelta(days=7)  # of a request, of an unused approval and of a denial

State = Literal["pending", "once", "always", "denied", "used", "revoked"]

_LIVE = "state NOT IN ('used', 'revoked') AND (expires IS NULL OR expires > :now)"


@dataclass(frozen=True)
class Approval:
    id: int
    call: Untrusted
    task: str
    exposed: bool  # an earlier release's model had read mail when it chose the call
    state: State
    expires: datetime | None
    resume: bool

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Approval":
        expires = moment(row["expires"]) if row["expires"] else None
        call, exposed, resume = Untrusted(row["call"]), bool(row["exposed"]), bool(row["resume"])
        return cls(row["id"], call, row["task"], exposed, row["state"], expires, resume)


def add(db: Db, call: Untrusted, task: str, state: State, now: datetime) -> int:
    approval_id = next_id(db)
    db.execute(
        "INSERT INTO approvals (id, call, task, exposed, state, expires) VALUES (?, ?, ?, 0, ?, ?)",
        (approval_id, call.raw, task, state, _expiry(state, now)),
    )
    return approval_id


def live(db: Db, now: datetime) -> list[Approval]:
    """All that still count, oldest first."""
    rows = db.execute(f"SELECT * FROM approvals WHERE {_LIVE} ORDER BY id", {"now": now.timestamp()})
    return [Approval.from_row(row) for row in rows]


def pending(db: Db, now: datetime) -> list[Approval]:
    return [approval for approval in live(db, now) if approval.state == "pending"]


def granted_tasks(db: Db, now: datetime) -> set[str]:
    """Tasks with an approval that was given since they last ran."""
    return {approval.task for approval in live(db, now) if approval.resume}


def set_state(db: Db, approval_id: int, state: State, now: datetime) -> None:
    db.execute(
        "UPDATE approvals SET state = ?, expires = ?, resume = ? WHERE id = ?",
        (state, _expiry(state, now), state in ("once", "always"), approval_id),
    )


def resumed(db: Db, approval_id: int) -> None:
    db.execute("UPDATE approvals SET resume = 0 WHERE id = ?", (approval_id,))


def _expiry(state: State, now: datetime) -> float | None:
    return None if state == "always" else (now + LIFETIME).timestamp()
