"""Each mail's vectors, for search by meaning."""

from collections.abc import Iterator

from kotonia.store.db import Db

_MISSING = "FROM mail WHERE id NOT IN (SELECT mail_id FROM meanings) AND parsed IS NOT NULL"


def missing(db: Db) -> list[int]:
    """Newest first."""
    return [row[0] for row in db.execute(f"SELECT id {_MISSING} ORDER BY id DESC")]


def save(db: Db, mail_id: int, vectors: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO meanings SELECT id, ? FROM mail WHERE id = ?", (vectors, mail_id))


def count(db: Db) -> int:
    return int(db.execute("SELECT count(*) FROM meanings").fetchone()[0])


def every(db: Db) -> Iterator[tuple[int, bytes]]:
    yield from db.execute("SELECT mail_id, vectors FROM meanings")
