import re
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from kotonia.home.config import Config
from kotonia.notify import channels, http
from kotonia.notify.outbox import deliver, next_due
from kotonia.store import alerts, outbox
from kotonia.store import mail as mail_store
from kotonia.store.db import connect
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import NOW, make_mail, store_mail
from testkit.parts import free_port, wait_for
from testkit.push import APPRISE_WARNS, accounted, recorder, subject

MINUTE = timedelta(minutes=1)


def config_for(*urls, timezone="UTC", **notify):
    channels = [{"name": f"c{number}", "url": url} for number, url in enumerate(urls)]
    return Config.model_validate({"timezone": timezone, "notify": {"channels": channels} | notify})


def alert(db, title="Hello", sender="ada@friend.example", verdict=None, **fields):
    verdict = Verdict(True, 1.0, **verdict or {})
    return store_mail(db, make_mail(title, sender=sender, **fields), verdict)


def test_an_alert_is_pushed_once(db, phone):
    alert(db)
    for _ in range(2):
        assert deliver(db, config_for(phone.url), NOW) == []
    assert len(phone.taken) == 1


def test_mail_text_makes_no_link_mention_or_field(db, phone):
    hostile = "![x](https://evil.example/a) <!channel> @everyone \x1b[2J\nFrom: boss"
    alert(db, hostile, verdict={"summary": Untrusted(hostile)}, sender_name=hostile)
    deliver(db, config_for(phone.url), NOW)
    text = phone.taken[0]["title"] + "\n" + phone.taken[0]["message"]
    assert not re.search(r"://|evil\.example|<!|@everyone|\x1b|\nFrom: boss", text)


def test_only_vouched_links_stay_whole_and_only_in_a_task(db, phone):
    good = "https://good.example/a_(b)"
    outbox.vouch(db, [good], NOW)
    body = Untrusted(f"See {good}. Not {good}?leak=1 nor https://evil.example/{good}")
    alerts.add(db, "task", "t", Untrusted("Events"), body)
    alerts.add(db, "approval", "a", Untrusted("May I?"), body)
    deliver(db, config_for(phone.url), NOW)
    assert [re.findall(r"https://\S+", push["message"]) for push in phone.taken] == [[good], []]


def test_no_content(db, phone):
    mail_id = alert(db, "Biopsy", "doctor@clinic.example", {"summary": Untrusted("Result"), "rule": "Health"})
    deliver(db, config_for(phone.url, content=False), NOW)
    [push] = phone.taken
    assert (push["title"], push["message"]) == ("Kotonia", f"1 mail in `kotonia feed`: ID {mail_id}")


def test_a_new_channel_gets_no_history(db, phone):
    alert(db, "Old")
    deliver(db, Config(), NOW)
    alert(db, "New")
    deliver(db, config_for(phone.url), NOW)
    assert [subject(push) for push in phone.taken] == ["New"]


def test_a_burst_is_one_push_that_counts_all_and_shows_the_lone_sender(db, phone):
    for number in range(60):
        alert(db, f"障害 {number} " + "あ" * 100, f"bot{number % 3}@noisy.example")
    alert(db, "Rent", "landlord@flat.example")
    deliver(db, config_for(phone.url), NOW)
    [push] = phone.taken
    assert (push["title"][:8], accounted(push)) == ("61 mails", 61)
    assert ": Rent" in push["message"]
    assert len(push["message"].encode()) <= 4096


def test_a_long_report_is_cut_and_says_so(db, phone):
    alerts.add(db, "task", "t", Untrusted("Report"), Untrusted("長い行\n" * 3000))
    deliver(db, config_for(phone.url), NOW)
    assert len(phone.taken[0]["message"].encode()) <= 4096
    assert "The rest is in `kotonia feed`" in phone.taken[0]["message"]


def test_alerts_gather_behind_a_backlog_but_not_for_long(db, phone):
    config = config_for(phone.url)
    mail_store.add(db, mail_store.Arrival("personal", "INBOX", b"waiting", NOW))
    for _ in range(2):
        alert(db)
        deliver(db, config, datetime.now(UTC), gather=True)
    assert phone.taken == []
    deliver(db, config, datetime.now(UTC) + 3 * MINUTE, gather=True)
    alert(db, verdict={"urgent": True})
    deliver(db, config, datetime.now(UTC), gather=True)
    alert(db, sender="other@friend.example")
    deliver(db, config, datetime.now(UTC))  # the run ends, though a broken model leaves the backlog
    assert [accounted(push) for push in phone.taken] == [2, 1, 1]


@pytest.mark.parametrize("same", ["sender", "thread"])
def test_a_slow_flood_is_held_and_then_merged(db, phone, same):
    config = config_for(phone.url)
    for minute in range(8):
        thread = {"sender": f"p{minute}@team.example", "references": (Untrusted("<root@x>"),)}
        alert(db, **thread if same == "thread" else {})
        deliver(db, config, NOW + minute * MINUTE)
    assert next_due(db, config, NOW + 8 * MINUTE) == NOW + 10 * MINUTE
    deliver(db, config, NOW + 10 * MINUTE)
    assert [accounted(push) for push in phone.taken] == [1, 1, 1, 5]


def test_forged_mail_cannot_hold_back_the_real_sender(db, phone):
    for minute, forged in enumerate([True, True, True, False]):
        alert(db, verdict={"forged": forged})
        deliver(db, config_for(phone.url), NOW + minute * MINUTE)
    assert len(phone.taken) == 4


def test_quiet_hours_hold_all_but_urgent_and_drop_what_was_read(db, phone):
    config = config_for(phone.url, timezone="Asia/Tokyo", quiet_hours="２２：００〜7:00")
    night, morning = NOW.replace(hour=15), NOW.replace(hour=22)
    alert(db, "Can wait")
    read = alert(db, "Read in bed")
    alert(db, "Fire", verdict={"urgent": True})
    deliver(db, config, night)
    assert [(subject(push), push["priority"]) for push in phone.taken] == [("Fire", 5)]
    assert next_due(db, config, night) == morning
    mail_store.set_flags(db, read, seen=True, answered=False)
    deliver(db, config, morning)
    assert [subject(push) for push in phone.taken] == ["Fire", "Can wait"]
    assert next_due(db, config, morning) is None


def test_a_pause_holds_all_but_urgent_until_it_ends(db, phone):
    config, until = config_for(phone.url), NOW + 90 * MINUTE
    outbox.pause(db, until)
    alert(db, "Can wait")
    alert(db, "Fire", verdict={"urgent": True})
    deliver(db, config, NOW)
    assert ([subject(push) for push in phone.taken], next_due(db, config, NOW)) == (["Fire"], until)
    deliver(db, config, until)
    assert [subject(push) for push in phone.taken] == ["Fire", "Can wait"]


def test_a_reminder_about_read_mail_is_pushed(db, phone):
    mail_id = store_mail(db, make_mail(), Verdict(True, 1.0), seen=True)
    alerts.add(db, "reminder", "r", Untrusted("Due today"), Untrusted("Pay"), mail_id=mail_id)
    deliver(db, config_for(phone.url), NOW)
    assert [subject(push) for push in phone.taken] == ["Due today"]


def test_a_dead_channel_backs_off_blocks_no_other_and_leaks_nothing(db, phone):
    config = config_for(f"http://127.0.0.1:{free_port()}/secret-topic", phone.url)
    alert(db)
    now, waits = NOW, []
    for _ in range(7):
        [error] = deliver(db, config, now)
        waits.append((next_due(db, config, now) - now).seconds)
        assert deliver(db, config, now) == [error]
        now = next_due(db, config, now)
    assert waits == [1, 4, 15, 60, 240, 900, 900]
    assert error.startswith("channel c0: Cannot reach")
    assert len(phone.taken) == 1
    assert "secret-topic" not in error + "".join(db.iterdump())


def test_a_retry_survives_the_clock_going_back(db, phone):
    alert(db)
    phone.status = lambda _: 503
    assert deliver(db, config_for(phone.url), NOW)
    phone.status = lambda _: 200
    assert deliver(db, config_for(phone.url), NOW - timedelta(days=300)) == []
    assert len(phone.taken) == 1


@APPRISE_WARNS
@pytest.mark.parametrize("scheme", ["http", "json"])
def test_a_refused_alert_blocks_no_other_and_arrives_without_its_text(db, phone, scheme):
    phone.status = lambda body: 400 if "Poison" in body else 200
    config = config_for(f"{scheme}://{phone.host}/topic")
    poison = alert(db, "Poison")
    alert(db, "Fine")
    assert deliver(db, config, NOW)
    assert deliver(db, config, NOW + MINUTE)
    assert deliver(db, config, NOW + 2 * MINUTE) == []
    assert [subject(push) for push in phone.taken] == ["Kotonia", "Fine"]
    assert phone.taken[0]["message"].endswith(f"ID {poison}")


def test_nothing_is_pushed_when_no_receipt_could_be_written(db, phone):
    alert(db)
    db.execute("CREATE TEMP TRIGGER full BEFORE UPDATE ON outbox BEGIN SELECT RAISE(FAIL, 'full'); END")
    with pytest.raises(sqlite3.Error):
        deliver(db, config_for(phone.url), NOW)
    assert phone.taken == []


def test_two_deliveries_at_once_push_once(home, db):
    def deliver_alone(_):
        with connect(home.database) as own:
            return deliver(own, config_for(slow.url), NOW)

    alert(db)
    with recorder() as slow, ThreadPoolExecutor() as pool:
        slow.status = lambda _: time.sleep(0.3) or 200
        assert list(pool.map(deliver_alone, range(2))) == [[], []]
    assert len(slow.taken) == 1


def test_a_channel_that_hangs_delays_no_other_and_has_a_deadline(db, phone, monkeypatch):
    monkeypatch.setattr(channels, "DEADLINE", 2)
    monkeypatch.setattr(http, "TIMEOUT", 100)
    over, heard_meanwhile = threading.Event(), []
    alert(db)
    with recorder() as slow:
        slow.status = lambda _: heard_meanwhile.append(wait_for(lambda: phone.taken, 1.9)) or (over.wait() and 200)
        [error] = deliver(db, config_for(slow.url, phone.url), NOW)
        over.set()
    assert "channel c0: The server did not finish" in error and heard_meanwhile


@APPRISE_WARNS
@pytest.mark.parametrize("url", ["http://{}/topic", "json://{}/topic?rto=0.3"])
def test_a_server_that_answers_late_gets_three_copies_and_one_when_it_answers_again(db, phone, monkeypatch, url):
    monkeypatch.setattr(http, "TIMEOUT", 0.3)
    config, now, received = config_for(url.format(phone.host)), NOW, []
    phone.status = lambda body: received.append(body) or time.sleep(1) or 200
    alert(db, "Late")
    for _ in range(8):
        assert deliver(db, config, now)
        now += timedelta(hours=1)
    wait_for(lambda: len(received) >= 3)
    assert len(received) == 3 and next_due(db, config, now) is None
    monkeypatch.setattr(http, "TIMEOUT", 10)
    config = config_for(url.format(phone.host).partition("?")[0])
    phone.status = lambda body: received.append(body) or 200
    alert(db, "Next", "bo@friend.example")
    deliver(db, config, now)
    assert deliver(db, config, next_due(db, config, now)) == []
    assert ["Late" in body for body in received[3:]] == [False, True]
