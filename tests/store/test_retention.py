import time
from datetime import UTC, datetime, timedelta

from kotonia.agenda import follow
from kotonia.home.config import Config
from kotonia.notify.outbox import deliver
from kotonia.store import alerts, retention, search, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import make_mail, store_mail
from tests.items import actions


def test_old_mail_goes_with_all_its_text_unless_something_waits_on_it(db, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    today = datetime.now(UTC)
    later = today + timedelta(days=40)
    for _ in range(5):
        store_mail(db, make_mail("Zebra", "zebra", date=today), Verdict(True, 1, summary=Untrusted("zebra")))
    alerts.add(db, "digest", "d", Untrusted("Digest"), Untrusted("zebra"))
    rated = store_mail(db, make_mail(date=today), Verdict(False, -1))
    db.execute("INSERT INTO feedback VALUES (?, ?, 1)", (rated, time.time()))
    due = store_mail(db, make_mail(date=today), Verdict(True, 1, due=later.date()))
    snoozed = store_mail(db, make_mail(date=today), Verdict(True, 1))
    actions(db, today).snooze(snoozed, later + timedelta(days=1))
    recent = store_mail(db, make_mail(date=later))
    pending, _ = mail_store.add(db, mail_store.Arrival("personal", "INBOX", b"waiting", today))
    deliver(db, Config(), today)
    follow.pass_time(db, later)
    unsent = store_mail(db, make_mail(date=today), Verdict(True, 1))

    retention.prune(db, 0, later)
    assert len(search.find(db, "zebra", 10)) == 5
    retention.prune(db, 30, later)
    assert {row[0] for row in db.execute("SELECT id FROM mail")} == {
        rated,
        due,
        snoozed,
        recent,
        pending,
        unsent,
    }
    assert search.find(db, "zebra", 10) == []
    assert {alert.id for alert in alerts.since(db)} == {due, snoozed, unsent}


def test_old_mail_that_was_only_just_judged_stays(db):
    today = datetime.now(UTC)
    mail_id = store_mail(db, make_mail(date=today - timedelta(days=90)), Verdict(False, -1))
    retention.prune(db, 30, today)
    assert mail_store.get(db, mail_id)


def test_a_clock_that_jumps_ahead_deletes_nothing_until_new_mail_bears_it_out(db):
    today = datetime.now(UTC)
    next_year = today + timedelta(days=365)
    store_mail(db, make_mail("Zebra", date=today), Verdict(False, -1))
    for now in (today, next_year, next_year + timedelta(hours=1)):
        retention.prune(db, 30, now)
    assert search.find(db, "zebra", 10)
    store_mail(db, make_mail(date=next_year))
    retention.prune(db, 30, next_year)
    assert not search.find(db, "zebra", 10)


def test_mail_that_was_forgotten_is_not_judged_again_when_it_is_moved(db):
    today = datetime.now(UTC)
    mail_id, _ = mail_store.add(db, mail_store.Arrival("personal", "INBOX", b"bill", today))
    verdicts.save(db, mail_id, make_mail(), Verdict(False, -1))
    retention.prune(db, 7, today + timedelta(days=8))
    again, waits = mail_store.add(db, mail_store.Arrival("personal", "Bills", b"bill", today))
    assert again != mail_id and not waits
