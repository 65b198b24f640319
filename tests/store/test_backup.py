import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from kotonia.errors import StoreError
from kotonia.home.config import Config
from kotonia.notify.outbox import deliver
from kotonia.store.backup import backup
from kotonia.store.db import connect, transaction
from testkit.factories import NOW, make_mail, store_mail


def test_a_backup_during_a_write_holds_what_was_committed(db, kotonia):
    store_mail(db, make_mail("Committed"))
    with transaction(db):
        store_mail(db, make_mail("In flight"))
        copy = Path(kotonia("backup").stdout.strip())
    assert list(copy.parent.iterdir()) == [copy]
    assert copy.stat().st_mode & 0o777 == 0o600
    with connect(copy) as restored:
        assert [row[0] for row in restored.execute("SELECT subject FROM mail")] == ["Committed"]


def test_nothing_is_overwritten(home, db):
    with pytest.raises(StoreError, match="already exists"):
        backup(db, home.database)


@pytest.mark.parametrize(("fault", "message"), [("head", "corrupt"), ("page", "corrupt"), ("newer", "newer")])
def test_a_corrupt_or_newer_database_is_named_and_left_alone(home, tmp_path, fault, message):
    with connect(home.database) as db:
        store_mail(db, make_mail())
        page = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'mail'").fetchone()[0]
    if fault == "newer":
        with closing(sqlite3.connect(home.database)) as db:
            db.execute("PRAGMA user_version = 999")
    else:
        with home.database.open("r+b") as file:
            file.seek(0 if fault == "head" else (page - 1) * 4096)
            file.write(b"\xff" * 4096)
    before = home.database.read_bytes()
    with pytest.raises(StoreError, match=message), connect(home.database) as db:
        backup(db, tmp_path / "copies" / "copy.db")
    assert home.database.read_bytes() == before
    assert not list(tmp_path.glob("copies/*"))


@pytest.mark.parametrize("restored", [True, False])
def test_no_id_that_may_have_been_pushed_is_used_again(home, tmp_path, restored):
    with connect(home.database) as db:
        backup(db, tmp_path / "copy.db")
        pushed = store_mail(db, make_mail())
        deliver(db, Config(), NOW)
    (tmp_path / "copy.db").replace(home.database) if restored else home.database.unlink()
    with connect(home.database) as db:
        assert store_mail(db, make_mail()) > pushed


def test_a_database_cut_to_nothing_does_not_start_afresh(home):
    with connect(home.database) as db:
        deliver(db, Config(), NOW)
    home.database.write_bytes(b"")
    with pytest.raises(StoreError, match="is empty"), connect(home.database):
        pass
    assert home.database.read_bytes() == b""
