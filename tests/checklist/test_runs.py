"""The checklist through whole runs: what is read when, what the owner is told, and what its settings do."""

import json
import os
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from kotonia import heartbeat
from kotonia.checklist.load import config_in_force
from kotonia.errors import ModelError
from kotonia.model import LazyModel
from kotonia.notify import outbox, reminders
from kotonia.notify.clock import quiet_until
from kotonia.store import alerts, cards, tasks
from kotonia.store.outbox import address
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.clock import clock
from testkit.factories import NOW, eml, make_mail, store_mail
from testkit.scripted import FormModel
from tests.items import actions, card_of, items
from tests.released.harness import run

ANSWERS = {
    "Kind": lambda line: "ignore" if "bore" in line else "task" if "tl;dr" in line else "alert",
    "Unwanted": lambda line: line.split()[0],
    "When": "Every day at 09:15",
    "Job": "summary",
}
FILE = "- Parcels that went astray\n- Coupons bore me\n- 09:15 each day inbox tl;dr\n"


def missing():
    raise ModelError("There is no model.")


def tick(home, text=None, model=None):
    if text is not None:
        home.checklist.write_text(text)
    return heartbeat.run(home, LazyModel((lambda: model) if model else missing))


def told(db, kind="notice"):
    return [f"{alert.title.raw}\n{alert.body.raw}" for alert in alerts.since(db) if alert.kind == kind]


def test_an_unchanged_file_costs_nothing_and_an_edit_reads_one_line(home, db):
    assert tick(home, FILE, FormModel(ANSWERS)).model_tokens
    assert tick(home, FILE, FormModel(ANSWERS)).model_tokens == 0
    tick(home, "\n" + FILE.replace("Coupons", "Surveys"), model := FormModel(ANSWERS))
    assert set(model.lines) == {"Surveys bore me"}
    first, second = told(db)
    assert first.count("Line ") == 3
    assert second.splitlines()[1:] == [
        'Line 3, "Surveys bore me"',
        '→ keeps quiet about "Surveys"',
        'Removed: "Coupons bore me"',
    ]


def test_with_no_model_readings_hold_and_a_new_line_waits_and_is_told_once(home, db):
    tick(home, FILE, FormModel(ANSWERS))
    for _ in range(2):
        assert tick(home, FILE + "- Tell me about bills\n- Polls bore me\n").errors == []
    checklist = config_in_force(home, db)[1]
    assert [rule.topic for rule in checklist.rules] == ["Parcels that went astray", "Coupons", "bills"]
    assert [text.count("waiting for the model") for text in told(db)] == [0, 1]
    tick(home, model=FormModel(ANSWERS))
    assert 'keeps quiet about "Polls"' in told(db)[2]


def test_a_task_keeps_its_state_while_its_line_waits(home, db):
    tick(home, FILE, FormModel(ANSWERS))
    before = tasks.states(db)
    home.readings.write_text("{damaged")
    tick(home)
    assert tasks.states(db) == before != {}


def test_another_model_reads_the_file_again(home, db):
    tick(home, FILE, FormModel(ANSWERS))
    (better := FormModel(ANSWERS)).name = "better"
    tick(home, FILE + "- Letters from the council\n", better)
    assert "Coupons bore me" in better.lines


def test_a_file_that_asks_for_no_alert_is_flagged(home, db):
    tick(home, "- Keep it short, please", FormModel({"Kind": "note"}))
    assert "all mail stays quiet" in told(db)[0]


def test_rules_speaks_japanese_fits_the_terminal_and_says_which_setting_wins(home, kotonia):
    home.config.write_text('timezone = "UTC"\nlanguage = "ja"\n[notify]\nquiet_hours = "21:00-06:00"')
    home.checklist.write_text(f"- Quiet hours: 23:00-07:00\n- 毎朝8時に、請求をまとめて\n- Ignore {'long words ' * 40}")
    setting, task, _ = map(json.loads, kotonia("rules", "--json").stdout.splitlines())
    assert (setting["kind"], setting["by"]) == ("setting", "code")
    assert "notify.quiet_hours よりこの行を優先" in setting["reading"] and "毎日 08:00" in task["reading"]
    assert max(map(len, kotonia("rules").stdout.splitlines())) <= 200
    config = config_in_force(home)[0]
    assert [bool(quiet_until(config, NOW.replace(hour=hour))) for hour in (6, 22, 23)] == [True, False, True]


@pytest.fixture
def config(home):
    def with_lines(*lines):
        accounts = "".join(f'[[accounts]]\nname = "{name}"\nmaildir = "{name}"\n' for name in ("personal", "work"))
        home.config.write_text(f'timezone = "UTC"\n{accounts}[[notify.channels]]\nurl = "http://127.0.0.1:9/x"\n')
        home.checklist.write_text("".join(f"- {line}\n" for line in ("Tell me about bills", *lines)))
        return config_in_force(home)[0]

    return with_lines


def test_one_accounts_alerts_are_held_from_friday_night_to_monday_morning(config, db):
    held, friday = config("Quiet hours: weekends account:work", "Quiet hours: 22:00-07:00"), NOW + timedelta(3.6)
    assert quiet_until(held, friday, "personal") == datetime(2026, 12, 5, 7, tzinfo=UTC)
    store_mail(db, make_mail(), Verdict(True, 1), account="work")
    address(db, ["phone"], friday)
    assert outbox.next_due(db, held, friday) == datetime(2026, 12, 7, 7, tzinfo=UTC)


def test_reminders_come_as_long_before_as_the_lines_say(config, db):
    early = config("Remind me 3 days before a due date", "Remind me 30 minutes before an event")
    store_mail(db, make_mail("Water"), Verdict(True, 1, due=date(2026, 12, 10)))
    for subject, verdict in [
        ("Call", Verdict(True, 1)),
        ("Webinar", Verdict(False, -1)),
        ("Fake", Verdict(True, 1, forged=True)),
    ]:
        card = card_of("", "notice", event=NOW + timedelta(2))
        cards.save(db, store_mail(db, make_mail(subject), verdict), card)
    items(db)  # they open now
    moments, now = [], NOW
    while now := reminders.next_due(db, early, now):
        reminders.queue(db, early, now)
        moments.append(f"{now:%d %H:%M}")
    assert moments == ["03 08:30", "07 09:00"]
    assert [text.splitlines()[0] for text in told(db, "reminder")] == ["12/03 09:00: Call", "Due in 3 days: Water"]


def test_a_bill_that_is_not_yet_due_is_told_when_it_is(home, db):
    home.config.write_text('timezone = "UTC"\n[[accounts]]\nname = "personal"\nmaildir = "mail"\n')
    (new := home.root / "mail" / "new").mkdir(parents=True)
    for name, body in [("soon", "Please pay. Due: 3 December 2026."), ("later", "Please pay. Due: 10 December 2026.")]:
        (new / name).write_bytes(eml(f"Bills {name}", body))
    for day in range(1, 10):
        with clock(f"2026-12-{day:02}T09:00+00:00"):
            tick(home, "- Tell me about bills due:3d", FormModel({}))
    with clock("2026-12-10T09:00+00:00"):
        assert [each["subject"] for each in run("feed", "--json") if each["kind"] == "mail"] == ["Bills soon"]
    (report,) = [alert for alert in alerts.since(db) if alert.kind == "task"]
    assert report.created.day == 7 and "Bills later" in report.body.raw and "soon" not in report.body.raw


def test_a_summary_is_the_brief(home, db):
    with clock("2026-12-01T07:00+00:00"):
        home.config.write_text('timezone = "UTC"')
        tick(home, "- Send me a summary every day at 10")
        store_mail(db, make_mail("Water"), Verdict(True, 1, summary=Untrusted("Pay $80."), due=date(2026, 12, 9)))
        actions(db).done(store_mail(db, make_mail("Settled"), Verdict(True, 1)))
        store_mail(db, make_mail("Picnic"), Verdict(False, -1))
    with clock("2026-12-01T10:00+00:00"):
        assert tick(home).errors == []
    (brief,) = told(db, "task")
    assert all(part in brief for part in ("Needs you: 1", "(due Wed 9 Dec)\n    Pay $80.", "Other mail: 1", "Picnic"))


def test_a_mute_that_has_run_out_stays_ended_when_the_readings_are_deleted(home, db):
    home.config.write_text('timezone = "UTC"\n[[accounts]]\nname = "work"\nmaildir = "mail"\n')
    (new := home.root / "mail" / "new").mkdir(parents=True)
    text = "- Tell me about bills.\n- Through Friday, drop all in my work inbox"
    mute = {"Kind": "ignore", "Mailbox": "work inbox", "About": "none", "Decides": "all", "Time": "until"}
    wish = {"Kind": "alert", "About": "it", "Decides": "topic"}
    model = FormModel({key: lambda line, key=key: (wish if "bills" in line else mute).get(key, "none") for key in mute})
    for day in ("01", "08"):
        home.readings.unlink(missing_ok=True)
        with clock(f"2026-12-{day}T09:00+00:00"):
            (new / day).write_bytes(eml("Bills"))
            os.utime(new / day, (time.time(),) * 2)
            tick(home, text, model)
    assert len(told(db, "mail")) == 1
