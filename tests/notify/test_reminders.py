import json
from datetime import date, timedelta

import pytest

from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.notify import outbox, reminders
from kotonia.store import alerts
from kotonia.store import mail as mail_store
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import NOW, make_mail, store_mail
from tests.items import actions, items

CONFIG = Config(timezone="Asia/Tokyo")  # NOW is 18:00 on 1 December there
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def alerted(db, message_id="<lease@x>", **verdict):
    mail_id = store_mail(db, make_mail("Lease", message_id=message_id), Verdict(True, 1, **verdict))
    items(db)  # it opens now
    return mail_id


def reply(db, subject="Re: Lease", to="ada@friend.example", references=("<lease@x>",), **arrival):
    references, recipients = tuple(map(Untrusted, references)), (Untrusted(to),)
    message = make_mail(subject, sender="sam@home.example", references=references, recipients=recipients)
    store_mail(db, message, **{"outgoing": True} | arrival)


def run(db, hours=24 * 12, config=CONFIG, start=NOW):
    """Hourly runs. Returns each reminder's local time and title."""
    for hour in range(hours):
        reminders.queue(db, config, start + hour * HOUR)
    sent = [alert for alert in alerts.since(db) if alert.kind == "reminder"]
    return [f"{alert.created.astimezone(config.zone):%d %H:%M} {alert.title.raw}" for alert in sent]


def test_a_request_is_raised_once_and_a_due_date_the_day_before(db):
    alerted(db, asks_reply=True, due=date(2026, 12, 10))
    assert reminders.next_due(db, CONFIG, NOW) == NOW + 2 * DAY
    assert run(db) == ["03 18:00 Still unanswered: Lease", "09 09:00 Due tomorrow: Lease"]


def test_after_downtime_the_reminders_of_one_mail_are_one(db):
    alerted(db, asks_reply=True, due=date(2026, 12, 10))
    assert run(db, start=NOW + 9 * DAY) == ["10 18:00 Due today: Lease"]


@pytest.mark.parametrize(
    "verdict",
    [{"forged": True, "asks_reply": True, "due": date(2026, 12, 10)}, {"due": date(2026, 12, 1)}, {}],
)
def test_no_reminder_for_forged_mail_or_a_date_that_the_alert_itself_met(db, verdict):
    alerted(db, **verdict)
    assert run(db) == []


@pytest.mark.parametrize(
    ("fields", "closes"),
    [
        ({}, True),
        ({"to": "list@x.example"}, True),
        ({"references": ("<lease@x>", "<later@x>")}, True),
        ({"references": ("<lease@x>", "<hostile@x>"), "to": "eve@evil.example"}, False),
        ({"subject": "Fwd: Lease", "to": "bo@friend.example"}, False),
        ({"outgoing": False}, False),
        ({"arrived": NOW - 5 * DAY}, False),
    ],
)
def test_only_the_owners_reply_closes_an_item(db, fields, closes):
    mail_id = alerted(db, asks_reply=True)
    reply(db, **fields)
    assert (mail_id in [stored.id for stored in items(db).unanswered(NOW - DAY)]) != closes
    assert bool(items(db).alerted) != closes
    assert bool(run(db, 72)) != closes


def test_the_answered_flag_and_done_close_an_item(db):
    flagged, finished = alerted(db, asks_reply=True), alerted(db, "<other@x>", asks_reply=True)
    mail_store.set_flags(db, flagged, seen=True, answered=True)
    actions(db).done(finished)
    assert (items(db).alerted, items(db).unanswered(NOW), run(db, 72)) == ([], [], [])


def test_a_snooze_holds_other_reminders_and_then_reminds(db):
    actions(db).snooze(alerted(db, asks_reply=True), NOW + 5 * DAY)
    assert run(db) == ["06 18:00 Reminder: Lease"]


def test_a_snooze_opens_what_a_reply_has_closed(db):
    mail_id = alerted(db)
    reply(db)
    actions(db).snooze(mail_id, NOW + 3 * DAY)
    assert run(db) == ["04 18:00 Reminder: Lease"]


def test_the_owners_reminder_passes_quiet_hours_and_answers_to_its_alerts_id(db):
    config = Config(timezone="Asia/Tokyo", notify={"quiet_hours": "22:00-07:00"})
    actions(db).remind("Call Bo", NOW + 5 * HOUR)
    assert run(db, 48, config) == ["01 23:00 Reminder: Call Bo"]
    (alert,) = alerts.since(db)
    assert alert.urgent
    actions(db).done(alert.id)
    assert items(db).alerted == []
    with pytest.raises(ConfigError):
        actions(db).done(10**30)


def test_news_lapses_before_a_duty_does(db):
    alerted(db)
    duty = alerted(db, "<duty@x>", asks_reply=True)
    outbox.deliver(db, CONFIG, NOW)
    run(db, 1, start=NOW + 8 * DAY)
    assert [item.number for item in items(db).alerted] == [duty]


def test_the_commands(db, kotonia):
    message = make_mail("Pay \x1b[2Jat evil.example")
    mail_id = store_mail(db, message, Verdict(True, 1, due=date(2099, 1, 2)))
    assert "Pay at evil[.]example" in kotonia("todo").stdout
    assert "after its due date" in kotonia("snooze", mail_id, "3", "January", "2099").stdout
    record = json.loads(kotonia("todo", "--json").stdout)
    assert (record["id"], record["due"], record["remind"][:16]) == (mail_id, "2099-01-02", "2099-01-03 09:00")
    assert "not a time in the future" in kotonia("snooze", mail_id, "yesterday").stderr
    assert kotonia("done", mail_id).returncode == 0
    assert items(db).alerted == []
