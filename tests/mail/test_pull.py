"""Fetching from a real Dovecot, and from its Maildir directly."""

import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from kotonia.home.config.accounts import Account
from kotonia.mail import imap, pull
from kotonia.store import cursors, mail
from testkit.factories import eml
from tests.mail.mailboxes import ago, fetch, subjects


@pytest.fixture(params=["imap", "maildir"])
def account(request, server):
    return server.account() if request.param == "imap" else Account(name="a", maildir=server.folder("INBOX"))


def test_the_first_run_looks_back_a_day_and_later_runs_ignore_dates(db, home, server, account):
    server.deliver(eml("old"), date=ago(hours=25))
    server.deliver(eml("recent"), date=ago(hours=23), flags=["\\Seen"])
    assert subjects(db, home, account) == ["recent"]
    assert subjects(db, home, account) == []
    server.deliver(eml("moved in"), date=ago(days=400))
    assert subjects(db, home, account) == ["moved in"]


def test_a_burst_is_stored_in_batches_and_a_crash_between_them_loses_none(db, home, server, account, monkeypatch):
    assert subjects(db, home, account) == []
    for number in range(120):
        server.deliver(eml(f"mail {number}"))
    settle = cursors.settle

    def crash(db, *place):
        if mail.backlog(db) == 70:
            raise KeyboardInterrupt
        settle(db, *place)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cursors, "settle", crash)
        pull.pull(db, home, account, timedelta(1), datetime.now(UTC))
    assert mail.backlog(db) == pull.BATCH
    assert pull.pull(db, home, account, timedelta(1), datetime.now(UTC)) == pull.Pulled(70)


def test_only_the_same_bytes_are_a_duplicate(db, home, server, account):
    account = account.model_copy(update={"folders": ("INBOX", "請求書")})
    bill = eml("bill", Message_ID="<same@x>")
    server.deliver(bill)
    server.deliver(bill, "請求書")
    server.deliver(eml("forgery", Message_ID="<same@x>"), "請求書")
    assert subjects(db, home, account) == ["bill", "forgery"]


def test_a_missing_folder_is_named_and_stops_no_other(db, home, server, account):
    server.deliver(eml("list"), "Lists.Rust")
    new, [error] = fetch(db, home, account.model_copy(update={"folders": ("Lsts", "inbox", "lists/rust")}))
    assert list(new) == ["list"]
    assert '"Lsts"' in error and "Lists.Rust" in error


def test_sent_mail_is_indexed_and_other_folders_are_listed(db, home, server, account):
    server.deliver(eml("reply"), "送信済み", date=ago(days=10))
    for folder in ("Shops", "Trash", "Shops.Spam"):
        server.deliver(eml(folder), folder)
    assert subjects(db, home, account) == []
    assert [tuple(row) for row in db.execute("SELECT subject, outgoing FROM mail")] == [("reply", 1)]
    assert sorted(pull.unwatched_folders(db, account)) == ["Shops", "Shops.Spam"]


def test_flags_are_kept_fresh(db, home, server, account):
    file = server.deliver(eml("question"))
    stored = fetch(db, home, account)[0]["question"]
    assert (stored.seen, stored.answered) == (False, False)
    file.rename(file.parents[1] / "cur" / f"{file.name}:2,RS")
    assert subjects(db, home, account) == []
    stored = mail.get(db, stored.id)
    assert (stored.seen, stored.answered) == (True, True)


def test_a_first_run_that_fails_does_not_move_the_look_back(db, home, server):
    server.deliver(eml("during the outage"), date=ago(days=3))
    server.deliver(eml("old"), date=ago(days=6))
    server.stop()
    assert "Connection refused" in fetch(db, home, server.account(), ago(days=4))[1][0]
    server.start()
    assert subjects(db, home, server.account()) == ["during the outage"]


def test_a_large_folder_is_searched_in_windows(db, home, server, monkeypatch):
    monkeypatch.setattr(imap, "WINDOW", 4)
    for number in range(10):
        server.deliver(eml(str(number)), date=ago(days=number % 2 * 9))
    assert subjects(db, home, server.account()) == list("02468")
    assert subjects(db, home, server.account()) == []
    searches = [command.split(" ", 2)[2] for command in server.commands() if "SEARCH" in command]
    assert searches == ["7:* UID 1:*", "3:6 UID 1:*", "1:2 UID 1:*", "UID 11:*"]


@pytest.fixture
def settled(db, home, server):
    """First read 60 days ago and last read 30 days ago. Retention has since removed one judged mail."""
    for days in (400, 90, 62):
        server.deliver(eml(f"old {days}", Date="1 Jan 2020 09:00 +0000"), date=ago(days=days))
    server.deliver(eml("pruned"), date=ago(days=60, hours=1))
    assert subjects(db, home, server.account(), ago(days=60)) == ["pruned"]
    server.deliver(eml("kept"), date=ago(days=30, hours=1))
    assert subjects(db, home, server.account(), ago(days=30)) == ["kept"]
    db.execute("DELETE FROM mail WHERE subject = 'pruned'")


@pytest.mark.usefixtures("settled")
@pytest.mark.parametrize("change", ["uidvalidity", "host", "user", "maildir"])
def test_renumbering_loses_nothing_and_repeats_nothing(db, home, server, change):
    server.deliver(eml("downtime"), date=ago(days=20))
    server.deliver(eml("moved in"), date=ago(days=200))
    server.new_uidvalidity()
    shutil.copytree(server.folder("INBOX"), server.folder("INBOX", "kim"), dirs_exist_ok=True)
    account = {
        "uidvalidity": server.account(),
        "host": server.account(host="localhost"),
        "user": server.account(username="kim"),
        "maildir": Account(name="personal", maildir=server.folder("INBOX")),
    }[change]
    assert subjects(db, home, account) == ["downtime", "moved in"]
    server.new_uidvalidity()
    assert subjects(db, home, account) == []


@pytest.mark.usefixtures("settled")
def test_another_mailbox_under_the_same_name_does_not_alert_on_its_old_mail(db, home, server):
    server.deliver(eml("her old mail"), date=ago(days=45), user="kim")
    server.deliver(eml("her new mail"), user="kim")
    assert subjects(db, home, server.account(username="kim")) == ["her new mail"]


def test_much_old_mail_moved_in_at_a_renumbering_is_all_new(db, home, server):
    assert subjects(db, home, server.account()) == []
    for number in range(60):
        server.deliver(eml(f"mail {number}"), date=ago(days=9 + number))
    server.new_uidvalidity()
    assert len(subjects(db, home, server.account())) == 60


def test_a_restore_that_resets_every_date_does_not_alert_on_old_mail(db, home, server, account):
    files = [server.deliver(eml("old", Date="1 Jan 2020 09:00 +0000"), date=ago(days=n)) for n in (5, 6)]
    server.deliver(eml("judged"))
    assert subjects(db, home, server.account()) == ["judged"]
    for file in files:
        os.utime(file)
    server.deliver(eml("new", Date="1 Jan 2200 09:00 +0000"))
    server.deliver(b"Subject: undated\r\n\r\nHello\r\n")
    server.new_uidvalidity()
    assert subjects(db, home, account.model_copy(update={"name": "personal"})) == ["new", "undated"]


def test_a_mail_that_takes_the_second_of_a_deleted_one_is_new(db, home, server):
    second = ago(minutes=1)
    first = server.deliver(eml("first"), date=second)
    assert subjects(db, home, server.account()) == ["first"]
    first.unlink()
    server.deliver(eml("other"), date=second)
    server.new_uidvalidity()
    assert subjects(db, home, server.account()) == ["other"]


def test_old_mail_that_is_filed_is_only_indexed_and_rescued_mail_is_judged(db, home, server, account):
    assert subjects(db, home, account) == []
    for number in range(15):
        server.deliver(eml(f"read {number}"), date=ago(days=20 + number), flags=["\\Seen"])
        server.deliver(eml(f"unread {number}"), date=ago(days=365))
    server.deliver(eml("rescued from spam"), date=ago(days=29))
    server.deliver(eml("delayed", Date="1 Jan 2020 09:00 +0000"))
    assert subjects(db, home, account) == ["delayed", "rescued from spam"]
    assert db.execute("SELECT count(*) FROM mail").fetchone()[0] == 32


def test_neither_downtime_nor_a_clock_that_is_ahead_makes_mail_look_filed(db, home, server, account):
    assert subjects(db, home, account, ago(days=200)) == []
    server.deliver(eml("downtime"), date=ago(days=150), flags=["\\Seen"])
    assert subjects(db, home, account) == ["downtime"]
    assert subjects(db, home, account, ago(days=-365)) == []
    server.deliver(eml("new"), flags=["\\Seen"])
    assert subjects(db, home, account, ago(days=-365)) == ["new"]


def test_mail_that_came_to_a_renamed_folder_is_judged_once_the_config_follows(db, home, server, account):
    server.deliver(eml("before"), "Bills", date=ago(days=9, hours=1))
    old, new = (account.model_copy(update={"folders": (name,)}) for name in ("Bills", "Invoices"))
    assert subjects(db, home, old, ago(days=9)) == ["before"]
    server.folder("Bills").rename(server.folder("INBOX") / ".Invoices")
    server.deliver(eml("meanwhile"), "Invoices", date=ago(days=6))
    assert "no folder" in fetch(db, home, old, ago(days=5))[1][0]
    assert subjects(db, home, new) == ["meanwhile"]


def test_a_turn_that_is_over_leaves_the_rest_for_the_next(db, home, server, account):
    for number in range(3):
        server.deliver(eml(str(number), "word\r\n" * 100_000))
    turns = [pull.pull(db, home, account, timedelta(1), datetime.now(UTC), seconds=0) for _ in range(3)]
    assert turns == [pull.Pulled(1, unfinished=True), pull.Pulled(1, unfinished=True), pull.Pulled(1)]
