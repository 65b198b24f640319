import os

import pytest

from kotonia.home.config.accounts import Account
from kotonia.mail import maildir
from testkit.factories import eml
from tests.mail.mailboxes import ago, fetch, subjects


@pytest.fixture
def root(tmp_path):
    return tmp_path / "Maildir"


def put(path, raw):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(raw)


def test_nothing_is_touched_and_only_mail_is_read(db, home, root):
    put(root / "new" / "1", eml("plain"))
    put(root / "new" / os.fsdecode(b"caf\xe9"), eml("odd name"))
    put(root / "new" / ".hidden", eml("hidden"))
    put(root / "tmp" / "2", eml("half written"))
    os.mkfifo(root / "new" / "pipe")
    before = {path: path.stat().st_mtime_ns for path in root.rglob("*")}
    assert subjects(db, home, Account(name="a", maildir=root)) == ["odd name", "plain"]
    assert {path: path.stat().st_mtime_ns for path in root.rglob("*")} == before


def test_plain_subfolders(db, home, root):
    put(root / "Inbox" / "cur" / "1:2,S", eml("inbox"))
    put(root / "Lists" / "Rust" / "new" / "1", eml("list"))
    account = Account(name="a", maildir=root, folders=("INBOX", "Lists/Rust"))
    assert subjects(db, home, account) == ["inbox", "list"]


def test_an_unchanged_folder_is_not_listed(db, home, root, monkeypatch):
    account = Account(name="a", maildir=root)
    put(root / "new" / "1", eml("first"))
    os.utime(root / "new", (ago(hours=1).timestamp(),) * 2)
    assert subjects(db, home, account) == ["first"]
    with monkeypatch.context() as patch:
        patch.delattr(maildir.Maildir, "_listing")
        assert subjects(db, home, account) == []
    put(root / "new" / "0", eml("second"))
    assert subjects(db, home, account) == ["second"]


def test_a_file_renamed_after_the_listing_is_found(root):
    put(root / "cur" / "1:2,", eml())
    source = maildir.Maildir(root)
    keys = list(source.survey()[1])
    (root / "cur" / "1:2,").rename(root / "cur" / "1:2,S")
    assert [message.flags.seen for _, message in source.read(keys)] == [True]


def test_a_huge_file_is_cut_and_reported(db, home, root, monkeypatch):
    monkeypatch.setattr(maildir, "MAX_BYTES", 1000)
    put(root / "new" / "1", eml("huge", "word " * 1000))
    mail = fetch(db, home, Account(name="a", maildir=root))[0]["huge"].mail
    assert mail.unreadable and 500 < len(mail.text.raw) < 1000


@pytest.mark.parametrize(("exists", "words"), [(False, "No such file"), (True, "is not a Maildir")])
def test_a_wrong_path_is_an_error_and_not_a_quiet_inbox(db, home, root, exists, words):
    if exists:
        root.mkdir()
    assert words in fetch(db, home, Account(name="a", maildir=root))[1][0]
