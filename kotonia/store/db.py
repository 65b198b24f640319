"""Opening the database, migrations, transactions, and small named values."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kotonia.errors import StoreError
from kotonia.text.domains import brand, party

Db = sqlite3.Connection

_MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


@contextmanager
def connect(path: Path) -> Iterator[Db]:
    """The database, migrated. A corrupt or newer one is reported and left as it is."""
    try:
        if not path.exists():
            path.touch(mode=0o600)
        elif not path.stat().st_size and _ids_file(path).exists():
            raise StoreError(
                f"{path} is empty, though it has been in use. Put a copy from `kotonia backup` in its place, "
                "or move it and its -wal and -shm files away to start afresh."
            )
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            _migrate(db, path)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = FAST")
            if (used := _ids_used(path)) > _last_id(db):  # it was restored, or started afresh
                db.execute("UPDATE last_id SET id = max(id, ?)", (used,))
            yield db
    except sqlite3.Error as error:
        raise StoreError(_explain(error, path)) from error


@contextmanager
def transaction(db: Db) -> Iterator[None]:
    """All or nothing. An inner use joins the outer one. Never hold it across a model or network call."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def next_id(db: Db) -> int:
    """Mail, alerts and reminders share one sequence, so an ID that the owner types is never ambiguous."""
    return int(db.execute("UPDATE last_id SET id = id + 1 RETURNING id").fetchall()[0][0])


def retire_ids(db: Db) -> None:
    """Note the last ID outside the database, so that none on the owner's phone names another mail after a restore."""
    path = file_of(db)
    if (last := _last_id(db)) > _ids_used(path) or not _ids_file(path).exists():
        with suppress(OSError), os.fdopen(os.open(_ids_file(path), os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(str(last))  # in place: the number never gets shorter


def is_intact(db: Db) -> bool:
    return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")


def file_of(db: Db) -> Path:
    return Path(db.execute("PRAGMA database_list").fetchone()["file"])


def get_state(db: Db, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else default


def set_state(db: Db, key: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value)))


def moment(seconds: float) -> datetime:
    """Times are stored as Unix seconds."""
    return datetime.fromtimestamp(seconds, UTC)


def _last_id(db: Db) -> int:
    return int(db.execute("SELECT id FROM last_id").fetchone()[0])


def _ids_file(path: Path) -> Path:
    return path.resolve().with_name(f".{path.name}.last-id")


def _ids_used(path: Path) -> int:
    try:
        return int(_ids_file(path).read_bytes()[:18])
    except (OSError, ValueError):
        return 0


def _migrate(db: Db, path: Path) -> None:
    version = _version(db)
    if version > len(_MIGRATIONS):
        raise StoreError(
            f"{path} was written by a newer Kotonia (format {version}; this one reads up to "
            f"{len(_MIGRATIONS)}). It has not been changed. Upgrade Kotonia."
        )
    if version == 0 and db.execute("SELECT 1 FROM sqlite_master").fetchone() and _version(db) == 0:
        raise StoreError(f"{path} is not a Kotonia database. It has not been changed. Move it away.")
    db.execute("PRAGMA journal_mode = WAL")
    if version < len(_MIGRATIONS):
        db.create_function("party", 1, party)
        db.create_function("brand", 1, brand)
        with transaction(db):
            for script in _MIGRATIONS[_version(db) :]:  # read again: another process may have got here first
                for statement in _statements(script.read_text(encoding="utf-8")):
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")


def _version(db: Db) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction that makes a migration safe."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def _explain(error: sqlite3.Error, path: Path) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return (
            f"{path} is corrupt ({error}). It has not been overwritten. Put a copy from `kotonia backup` in "
            "its place, or move it and its -wal and -shm files away to start afresh."
        )
    if name.startswith("SQLITE_BUSY"):
        return f"{path} is locked by another program. Close that program and try again."
    return f"Cannot use {path}: {error}. Check that the disk has free space and that you may write there."
