"""The mail that came before Kotonia looked: which of it waits to be read, and how far catching up has got."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from kotonia.store import codec
from kotonia.store.db import Db, get_state, set_state, transaction

BUDGET = 4 * 3600  # seconds of reading, after which catching up stops

_STATE = "catching up"


@dataclass
class CatchUp:
    days: dict[str, int] = field(default_factory=dict)  # how far back each account has been taken on
    fetching: dict[str, datetime] = field(default_factory=dict)  # the accounts that are not all stored yet, since then
    active: bool = False
    goes_on: bool = False  # the last run got further, and another should follow at once
    read: int = 0  # mails
    seconds: float = 0  # that they took
    problem: str | None = None  # why the last slice got nowhere

    def take_on(self, account: str, since: datetime) -> None:
        """With a fresh budget."""
        self.fetching[account] = min(since, self.fetching.get(account, since))
        self.active, self.read, self.seconds, self.problem = True, 0, 0, None

    def seconds_for(self, mails: int) -> float | None:
        return max(min(mails * self.seconds / self.read, BUDGET - self.seconds), 0) if self.read else None


def state(db: Db) -> CatchUp:
    return codec.load(CatchUp, get_state(db, _STATE, "{}"))


@contextmanager
def changing(db: Db) -> Iterator[CatchUp]:
    """The state, which is saved in one transaction with whatever else the block does."""
    with transaction(db):
        yield (catch_up := state(db))
        set_state(db, _STATE, codec.dump(catch_up))


def unlisted(db: Db, account: str, since: datetime) -> list[int]:
    """Mail of the watched folders that has no verdict, or one from a release that made no cards."""
    sql = """SELECT mail.id FROM mail LEFT JOIN verdicts ON verdicts.mail_id = mail.id
        WHERE arrived >= ? AND account = ? AND parsed NOTNULL AND NOT (outgoing OR pending)
        AND (verdict IS NULL OR mail.id NOT IN (SELECT mail_id FROM cards)
            AND (alert OR json_extract(verdict, '$.by') IS NOT 'exact'))
        AND mail.id NOT IN (SELECT mail_id FROM old_mail)
        AND EXISTS (SELECT 1 FROM places CROSS JOIN cursors ON cursors.id = cursor_id
            WHERE places.mail_id = mail.id AND watched AND due IS NULL)"""
    return [row[0] for row in db.execute(sql, (since.timestamp(), account))]


def add(db: Db, mail_id: int, rank: int) -> None:
    db.execute("INSERT INTO old_mail (mail_id, rank) VALUES (?, ?)", (mail_id, rank))


def has(db: Db, mail_id: int) -> bool:
    return bool(db.execute("SELECT 1 FROM old_mail WHERE mail_id = ?", (mail_id,)).fetchone())


def first_waiting(db: Db) -> int | None:
    """Of one rank the newest, so that a receipt is known before its bill."""
    sql = """SELECT id FROM old_mail CROSS JOIN mail ON id = mail_id WHERE waits AND NOT pending
        ORDER BY rank, arrived DESC, id LIMIT 1"""
    row = db.execute(sql).fetchone()
    return int(row[0]) if row else None


def waiting(db: Db) -> int:
    return int(db.execute("SELECT count(*) FROM old_mail WHERE waits").fetchone()[0])


def settle(db: Db, mail_id: int) -> None:
    db.execute("UPDATE old_mail SET waits = 0 WHERE mail_id = ?", (mail_id,))
