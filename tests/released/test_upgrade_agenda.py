"""A home that commit 0683fc9 wrote keeps its cards, items, buttons and chats. Its data must never be regenerated.

The home's Monday, 14 December, in New York. pushes.json is what the phone received.

 1, 16  a water bill, and its correction: $68.40 by 23 December
 4, 17  a gas bill due on 18 December, and the receipt that ended it
 5      a bill in Japanese: 8,200 yen by 28 December
 6      the dentist, on Thursday at 15:30; it alerted by the checklist line that the model read
 7, 14  Cy's question, and the owner's reply
 8, 18  Ada's two questions in one thread
 9      Di's question, snoozed until Tuesday at 15:00
 10     school mail that the owner called done
 11     school mail that was closed by its button, and reopened
 12, 13 quiet mail, in the digest
 15     the owner's question to a roofer
 20     a reminder for Wednesday at 17:00, set in the second of two chats
 21, 22 school mail that the owner's reply settled, and that they reopened
 23     school mail whose push is held, by quiet hours until 07:00 and by a pause until 08:30
"""

import os
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from kotonia import heartbeat
from kotonia.home import Home
from kotonia.model import LazyModel
from testkit import push
from testkit.factories import eml
from testkit.scripted import KeywordModel
from tests.released.harness import SECOND, listen, pushes, run, tick_at, within

OUTPUTS = SECOND.recorded("outputs.json")
OPEN = {5, 6, 9, 11, 16, 18, 20, 21, 23}
SETTLED = {4: "ended", 7: "replied", 10: "done"}


@pytest.fixture
def release():
    return SECOND


def check(command):
    assert within(run(*command.split(), "--json"), OUTPUTS[command]) == OUTPUTS[command]


def todo():
    return {each["id"]: each for each in run("todo", "--json")}


def settled():
    return {each["id"]: each["settled"] for each in run("todo", "--settled", "--json")}


def brief(part):
    return [each["id"] for each in run("brief", "--json")[0][part]]


def press(server, title, label):
    [sent] = [each for each in SECOND.recorded("pushes.json", server.url) if title in each["title"]]
    push.press(sent, label)


def reminders_at(moment):
    """The mail, or else the subject, of each reminder that a run then makes."""
    return [entry["mail"] or entry["subject"] for entry in tick_at(moment) if entry["kind"] == "reminder"]


def arrive(root, name, *fields, **headers):
    (file := root / "mail" / name).write_bytes(eml(*fields, Date=format_datetime(datetime.now(UTC)), **headers))
    os.utime(file, (time.time(), time.time()))
    assert heartbeat.run(Home(root), LazyModel(KeywordModel)).errors == []


@pytest.mark.parametrize("command", OUTPUTS)
def test_commands_print_what_they_printed(old, command):
    check(command)


def test_a_run_needs_no_model_and_changes_nothing(old, server):
    """The model's file is missing, so any use of it is an error."""
    for _ in range(2):
        [report] = run("tick", "--json")
        idle = {"new": 0, "judged": 0, "alerts": 0, "errors": [], "model_tokens": 0}
        assert within(report, idle) == idle
    assert not server.requests
    for command in OUTPUTS.keys() - {"status"}:
        check(command)
    for name in ("config.toml", "HEARTBEAT.md", "USER.md"):
        assert (old / name).read_text() == (SECOND.data / "home" / name).read_text().replace("@SITE@", server.url)


def test_the_bills_add_up_without_the_replaced_and_the_paid(old):
    text = run("chat", "-m", "/bills")
    assert [each for each in ("68.40", "8,200", "86.40", "40.00") if each in text] == ["68.40", "8,200"]


def test_the_held_push_goes_once_when_the_pause_ends(old, server):
    for moment, count in {"06:55": 0, "08:25": 0, "08:35": 1, "08:55": 1}.items():
        tick_at(f"2026-12-15T{moment}-05:00")
        assert len(pushes(server)) == count, moment
    assert "School closes early" in pushes(server)[0]


@pytest.mark.parametrize(("done", "count"), [(0, 1), (1, 0)])
def test_a_held_reminder_of_that_release_is_worded_anew_or_dropped(old, server, done, count):
    """The home has none, so bill 5 is given one before the database is opened."""
    with closing(sqlite3.connect(old / "kotonia.db")) as db, db:
        db.execute("INSERT INTO alerts VALUES (24, 'reminder:5:due', 'reminder', 1797305700, 5, 'Due tomorrow', '', 0)")
        db.execute("UPDATE loops SET reminded = 1, done = ? WHERE id = 5", (done,))
        db.execute("UPDATE last_id SET id = 24")
    tick_at("2026-12-15T08:35-05:00")
    assert sum("Due in 13 days: 電気料金のご請求" in each for each in pushes(server)) == count
    assert reminders_at("2026-12-27T09:05-05:00").count(5) == 0


def test_a_bill_that_had_lapsed_brings_no_old_reminder(old):
    with closing(sqlite3.connect(old / "kotonia.db")) as db, db:
        db.execute("UPDATE cards SET card = json_set(card, '$.due', '2026-11-20') WHERE mail_id = 5")
        db.execute("UPDATE loops SET done = 2, opened = opened - 40 * 86400 WHERE id = 5")
    assert reminders_at("2026-12-15T10:00-05:00") == []
    assert todo()[5]["due"] == "2026-11-20"


def test_quiet_hours_hold_it_without_the_pause(old, server):
    run("pause", "off")
    for moment, count in {"06:55": 0, "07:05": 1}.items():
        tick_at(f"2026-12-15T{moment}-05:00")
        assert len(pushes(server)) == count, moment


def test_each_reminder_comes_on_time_and_none_for_what_is_settled_or_replaced(old):
    def coming_at(day):
        moment, margin = datetime.fromisoformat(f"2026-12-{day}-05:00"), timedelta(minutes=5)
        assert reminders_at((moment - margin).isoformat()) == [], day
        return reminders_at((moment + margin).isoformat())

    assert coming_at("15T15:00") == [9]
    # After two days the release raised each mail of the thread, and bill 5 too. Once for the thread is enough.
    assert set(reminders_at("2026-12-16T09:55-05:00")) <= {5}
    assert set(reminders_at("2026-12-16T14:05-05:00")) in ({8}, {18}, {8, 18})
    assert coming_at("16T17:00") == ["Reminder: call the bank"]
    assert coming_at("17T15:00") == [6]
    assert coming_at("22T09:00") == [16]
    assert coming_at("27T09:00") == [5]


@pytest.mark.parametrize(("title", "item"), [("電気料金のご請求", 5), ("Corrected water bill", 16), ("Re: Dinner", 18)])
def test_a_done_button_closes_its_item_alone(old, server, title, item):
    press(server, title, "Done")
    listen(old)
    assert set(todo()) == OPEN - {item}
    assert settled()[item] == "done"


def test_the_snooze_noise_and_wanted_buttons(old, server):
    for title, label in {"電気料金のご請求": "Snooze", "Your check-up": "Noise", "Digest": "Wanted 12"}.items():
        press(server, title, label)
        listen(old)
    assert datetime.fromisoformat(todo()[5]["remind"]) == datetime.fromisoformat("2026-12-15T09:00-05:00")
    assert 6 not in todo()
    feedback = {each["id"]: each["feedback"] for each in run("feedback", "--list", "--json")}
    assert feedback == {6: "noise", 12: "important", 13: "noise"}


def test_the_press_that_the_topic_still_holds_does_not_close_the_reopened_item(old, server):
    press(server, "Museum trip", "Done")
    press(server, "Your check-up", "Done")
    listen(old)
    assert set(todo()) == OPEN - {6}


def test_settled_items_can_be_reopened(old):
    for item in SETTLED:
        run("reopen", item)
    assert (set(todo()), settled()) == (OPEN | set(SETTLED), {})
    assert todo()[4]["due"] == "2026-12-18"


def test_a_reply_settles_the_whole_thread(old):
    headers = {"To": "ada@friend.example", "References": "<dinner@test.example> <dessert@test.example>"}
    arrive(old, ".Sent/cur/yes", "Re: Dinner", "Yes to both.", "sam@home.example", **headers)
    assert set(todo()) == OPEN - {18}
    assert (settled()[18], brief("you_owe")) == ("replied", [])


def test_an_invitation_as_that_release_stored_it_is_planned_and_can_be_cancelled(old):
    """The home has none, so Cy's mail is given one before the database is opened."""
    event = '{"title":{"raw":"Review"},"start":"2026-12-16T15:00:00Z","place":{},"cancelled":false,"uid":{"raw":"u"}}'
    with closing(sqlite3.connect(old / "kotonia.db")) as db, db:
        db.execute("UPDATE mail SET parsed = json_set(parsed, '$.events', json_array(json(?))) WHERE id = 7", (event,))
        (sender,) = db.execute("SELECT sender FROM mail WHERE id = 7").fetchone()

    def review():
        return [(each["start"], each["cancelled"]) for each in run("agenda", "--json") if each["subject"] == "Review"]

    assert review() == [("2026-12-16 10:00:00-05:00", False)]
    calendar = "BEGIN:VCALENDAR\nMETHOD:CANCEL\nBEGIN:VEVENT\nUID:u\nEND:VEVENT\nEND:VCALENDAR"
    arrive(old, "new/off", "Off", calendar, sender, Content_Type="text/calendar")
    assert review() == [("2026-12-16 10:00:00-05:00", True)]


def test_an_answer_ends_the_wait_and_takes_a_new_id(old):
    assert brief("waiting") == [15]
    arrive(old, "new/quote", "Re: The roof", "Not much.", "office@roofer.example", In_Reply_To="<roof@test.example>")
    assert brief("waiting") == []
    [answer] = run("search", "from:roofer", "--json")
    assert answer["id"] > 23


@pytest.mark.parametrize(("which", "item"), [(["--continue"], 16), (["--resume", 1], 6)])
def test_each_conversation_goes_on_about_the_mail_that_it_cited(old, which, item):
    run("chat", *which, "-m", "/done")
    assert set(todo()) == OPEN - {item}
    listed = run("chat", "--list")
    assert "When is my appointment with the dentist?" in listed and "How much is the water bill?" in listed
    assert "/done" not in listed  # it began no third conversation
