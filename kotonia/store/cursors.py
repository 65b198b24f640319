"""How far each folder has been listed, and which of its messages are still to be fetched."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass

from kotonia.store.db import Db, transaction

_FLAGS_KEPT_FRESH = 1000  # of each kind in `followed`, so that an idle run stays short


@dataclass(frozen=True)
class Cursor:
    account: str
    folder: str
    watched: bool
    origin: str
    position: str
    horizon: float
    checked: float
    id: int = 0


def get(db: Db, account: str, folder: str, watched: bool) -> Cursor | None:
    sql = "SELECT * FROM cursors WHERE account = ? AND folder = ? AND watched = ?"
    row = db.execute(sql, (account, folder, watched)).fetchone()
    return Cursor(**row) if row else None


def start(db: Db, cursor: Cursor, arrivals: Mapping[str, float], new: Collection[str]) -> int:
    """Replace all that is known of a folder by a full listing. Returns the cursor's id."""
    with transaction(db):
        cursor_id: int = db.execute(
            "REPLACE INTO cursors VALUES"
            " (NULL, :account, :folder, :watched, :origin, :position, :horizon, :checked) RETURNING id",
            asdict(cursor),
        ).fetchall()[0][0]
        db.executemany(
            "INSERT INTO places (cursor_id, key, arrived, due) VALUES (?, ?, ?, ?)",
            ((cursor_id, key, arrived, 0 if key in new else None) for key, arrived in arrivals.items()),
        )
        return cursor_id


def advance(db: Db, cursor_id: int, position: str, checked: float, keys: Iterable[str]) -> None:
    """The cursor and the messages that it passes commit together. Keys already known are left alone."""
    with transaction(db):
        sql = "UPDATE cursors SET position = ?, checked = ? WHERE id = ?"
        if db.execute(sql, (position, checked, cursor_id)).rowcount:
            sql = "INSERT OR IGNORE INTO places (cursor_id, key, due) VALUES (?, ?, 0)"
            db.executemany(sql, ((cursor_id, key) for key in keys))


def due(db: Db, cursor_id: int, now: float) -> dict[str, int]:
    """The keys to fetch, each with its failures so far. Those that failed come last, and block nothing."""
    sql = (
        "SELECT key, failures FROM places INDEXED BY places_due WHERE cursor_id = ? AND due <= ?"
        " ORDER BY failures, rowid"
    )
    return dict(db.execute(sql, (cursor_id, now)).fetchall())


def settle(db: Db, cursor_id: int, key: str, arrived: float | None, mail_id: int | None) -> None:
    """The message is stored, or is gone from the folder."""
    sql = "UPDATE places SET due = NULL, arrived = ?, mail_id = ? WHERE cursor_id = ? AND key = ?"
    db.execute(sql, (arrived, mail_id, cursor_id, key))


def set_gone(db: Db, cursor_id: int, key: str, *, gone: bool) -> None:
    db.execute("UPDATE places SET gone = ?1 WHERE cursor_id = ?2 AND key = ?3 AND gone != ?1", (gone, cursor_id, key))


def postpone(db: Db, cursor_id: int, key: str, until: float) -> None:
    sql = "UPDATE places SET due = ?, failures = failures + 1 WHERE cursor_id = ? AND key = ?"
    db.execute(sql, (until, cursor_id, key))


def link(db: Db, cursor_id: int, key: str, mail_id: int | None) -> None:
    """The message was indexed, or with no ID could not be. If it is new, it is still due, so that a run judges it."""
    sql = """UPDATE places SET mail_id = ?1, failures = failures + (?1 IS NULL AND due IS NULL)
        WHERE cursor_id = ?2 AND key = ?3"""
    db.execute(sql, (mail_id, cursor_id, key))


def passed_over(db: Db, cursor_id: int, since: float, attempts: int) -> list[str]:
    """The old messages since then that are not stored, newest first. Those that have failed come last."""
    sql = """SELECT key FROM places WHERE cursor_id = ? AND mail_id IS NULL AND due IS NULL AND arrived >= ?
        AND failures < ? ORDER BY failures, arrived DESC"""
    return [key for (key,) in db.execute(sql, (cursor_id, since, attempts))]


def unindexed(db: Db, cursor_id: int, since: float) -> list[str]:
    """Newest first."""
    sql = (
        "SELECT key FROM places WHERE cursor_id = ? AND mail_id IS NULL"
        " AND coalesce(arrived >= ?, due IS NOT NULL) ORDER BY rowid DESC"
    )
    return [key for (key,) in db.execute(sql, (cursor_id, since))]


def dealt_with(db: Db, cursor_id: int) -> list[tuple[float, bool]]:
    """When each message arrived that needs no more fetching, and whether its mail is still stored."""
    sql = (
        "SELECT arrived, mail_id IS NOT NULL FROM places"
        " WHERE cursor_id = ? AND arrived IS NOT NULL AND (due IS NULL OR due > 0)"
    )
    return [(arrived, bool(stored)) for arrived, stored in db.execute(sql, (cursor_id,))]


def size(db: Db, cursor_id: int) -> int:
    """How many messages the folder has been seen to hold."""
    return int(db.execute("SELECT count(*) FROM places WHERE cursor_id = ?", (cursor_id,)).fetchone()[0])


def latest_known(db: Db) -> float | None:
    """The last arrival of any stored mail; with none, where the last look-back began."""
    sql = "SELECT coalesce((SELECT max(arrived) FROM mail), (SELECT max(horizon) FROM cursors))"
    latest: float | None = db.execute(sql).fetchone()[0]
    return latest


def followed(db: Db, cursor_id: int, since: float) -> dict[str, int]:
    """Key to mail id, for the mail whose flags matter: it waits, or has alerted or arrived since then."""
    rows = db.execute(
        """SELECT key, mail_id FROM places INDEXED BY places_mail
        WHERE mail_id IS NOT NULL AND cursor_id = :cursor AND due IS NULL AND mail_id IN (
            SELECT * FROM (SELECT id FROM mail WHERE pending ORDER BY arrived DESC LIMIT :n)
            UNION SELECT * FROM (SELECT id FROM mail WHERE arrived > :since ORDER BY arrived DESC LIMIT :n)
            UNION SELECT * FROM (SELECT mail_id FROM alerts WHERE created > :since ORDER BY id DESC LIMIT :n)
        )""",
        {"cursor": cursor_id, "since": since, "n": _FLAGS_KEPT_FRESH},
    )
    return dict(rows.fetchall())
