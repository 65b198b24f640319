"""A copy of the database that is whole even while a run writes."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from kotonia.errors import StoreError
from kotonia.store.db import Db, is_intact


def backup(db: Db, target: Path) -> None:
    """The copy gets its name only once it is complete and checked. Nothing is overwritten."""
    if os.path.lexists(target):
        raise StoreError(f"{target} already exists. Name a new file.")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
        draft = Path(folder, target.name)
        draft.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(draft)) as copy:
                db.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable on read-only media
                sound = is_intact(copy)
        except sqlite3.OperationalError as error:
            raise StoreError(f"Cannot write {target}: {error}. Check that its disk has space.") from error
        if not sound:
            raise StoreError("The database is corrupt, so no backup was made. Put an earlier one in its place.")
        draft.rename(target)
