import json
import os
import signal
import sqlite3
import time
from importlib.metadata import version

import pytest

from kotonia import heartbeat
from kotonia.errors import ModelError, ModelUnavailableError, StoreError
from kotonia.home.config import Config
from kotonia.mail import mime
from kotonia.model import LazyModel
from kotonia.ops.feed import entries
from kotonia.store import alerts, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.db import connect
from kotonia.triage import provisional
from kotonia.trust import Untrusted
from testkit.factories import eml
from testkit.runs import tick
from testkit.scripted import KeywordModel, shown

# llama.cpp's idle threads do not matter to a child that never uses them.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def deliver(home):
    home.checklist.write_text("- Tell me about bills.\n")
    home.config.write_text('[[accounts]]\nname = "personal"\nmaildir = "mail"\n')
    (new := home.root / "mail" / "new").mkdir(parents=True)

    def put(subject, age=0, **fields):
        path = new / str(len(list(new.iterdir())))
        path.write_bytes(eml(subject, **fields))
        os.utime(path, (time.time() - age,) * 2)

    return put


def outcome(home):
    with connect(home.database) as db:
        return {stored.mail.subject.raw: (verdict.alert, verdict.by) for stored, verdict in verdicts.judged(db)}


def no_model():
    raise ModelError("The model is broken.")


def killed(work):
    """Whether `work`, run in a child process, was killed before its end."""
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def test_each_mail_is_judged_once_and_an_idle_run_loads_no_model(home, deliver, kotonia):
    deliver("Water bill")
    deliver("Picnic photos")
    report = tick(home)
    assert (report.new, report.alerts, report.errors) == (2, 1, [])
    idle = heartbeat.run(home, LazyModel(no_model))
    assert (idle.new, idle.alerts, idle.errors, idle.model_tokens) == (0, 0, [], 0)
    (alert,) = map(json.loads, kotonia("feed", "--json").stdout.splitlines())
    assert (alert["subject"], alert["rule"], alert["alert"]) == ("Water bill", "Tell me about bills.", True)
    assert len(kotonia("feed", "--all", "--json").stdout.splitlines()) == 2


def test_an_edited_checklist_holds_from_the_next_run(home, deliver):
    deliver("Picnic one")
    tick(home)
    home.checklist.write_text("- Tell me about picnics.\n")
    deliver("Picnic two")
    deliver("Water bill")
    tick(home)
    assert [subject for subject, (alert, _) in outcome(home).items() if alert] == ["Picnic two"]


def test_exact_rules_work_while_the_model_is_broken_and_the_rest_waits(home, deliver):
    home.checklist.write_text("- Tell me about bills.\n- Always tell me about mail from:*@school.example\n")
    deliver("Trip", sender="office@school.example")
    deliver("Water bill", sender='"office@school.example" <a@water.example>')
    for _ in range(5):
        assert "The model is broken" in heartbeat.run(home, LazyModel(no_model)).errors[0]
    assert outcome(home) == {"Trip": (True, "exact")}
    tick(home)
    assert outcome(home)["Water bill"] == (True, "model")


def test_a_flood_from_one_sender_does_not_hold_up_another(home, deliver):
    deliver("Old bill", age=500, sender="a@water.example")
    for number in range(3):
        deliver(f"Flood {number}", age=100 - number)
    tick(home)
    assert list(outcome(home)) == ["Flood 2", "Old bill", "Flood 1", "Flood 0"]


class Choking(KeywordModel):
    def __init__(self, choke):
        super().__init__()
        self.choke = choke

    def score(self, messages, options):
        if "Poison" in shown(messages):
            self.choke()
        return super().score(messages, options)


def test_a_mail_that_kills_the_model_three_times_is_reported(home, deliver):
    deliver("Poison")
    deliver("Water bill", age=60)
    assert [killed(lambda: tick(home, Choking(die))) for _ in range(4)] == [True, True, True, False]
    assert outcome(home) == {"Poison": (True, "unjudged"), "Water bill": (True, "model")}


def test_a_mail_that_kills_the_parser_is_reported_with_its_subject(home, deliver, monkeypatch):
    deliver("Odd one", body="Poison")
    parse = mime.parse
    monkeypatch.setattr(mime, "parse", lambda raw, at: die() if b"Poison" in raw else parse(raw, at))
    assert [killed(lambda: tick(home)) for _ in range(4)] == [True, True, True, False]
    assert outcome(home) == {"Odd one": (True, "unjudged")}


def test_a_fault_in_code_on_one_mail_stops_no_other(home, deliver, monkeypatch):
    home.checklist.write_text("- Always tell me about subject:trip\n")
    deliver("Odd trip")
    deliver("School trip")
    monkeypatch.setattr(provisional, "plain_due_date", lambda text, _: 1 / 0 if "Odd" in text else None)
    assert [bool(tick(home).errors) for _ in range(4)] == [True, True, True, False]
    assert outcome(home) == {"School trip": (True, "exact"), "Odd trip": (True, "unjudged")}


@pytest.mark.parametrize(("error", "by"), [(ModelError, "unjudged"), (ModelUnavailableError, "model")])
def test_an_error_counts_against_a_mail_unless_the_server_is_down(home, deliver, error, by):
    def choke():
        raise error("It failed.")

    deliver("Poison")
    for _ in range(3):
        assert "It failed" in tick(home, Choking(choke)).errors[0]
    tick(home)
    assert outcome(home)["Poison"][1] == by


def test_a_kill_before_any_write_of_a_run_loses_and_repeats_nothing(home, server):
    home.checklist.write_text("- Tell me about bills.\n- Always tell me about subject:school\n")
    home.config.write_text(server.account_toml())
    for subject in ("Water bill", "Picnic photos", "School trip"):
        server.deliver(eml(subject))
    tick(home)  # fills the cache of rules, so that the runs below are short
    expected = outcome(home)

    def run_until(count):
        connect, writes = sqlite3.connect, []

        def trace(statement):
            if statement.startswith(("INSERT", "UPDATE", "DELETE", "COMMIT")):
                writes.append(statement)
                if len(writes) == count:
                    die()

        def traced(path, **options):
            db = connect(path, **options)
            db.set_trace_callback(trace if path == home.database else None)
            return db

        sqlite3.connect = traced
        tick(home)

    for count in range(1, 1000):
        for file in home.root.glob("kotonia.db*"):
            file.unlink()
        if not killed(lambda count=count: run_until(count)):
            break
        assert tick(home).errors == []
        assert outcome(home) == expected, count
        with connect(home.database) as db:
            assert sorted(alert.title.raw for alert in alerts.since(db)) == ["School trip", "Water bill"]
            assert mail_store.backlog(db) == 0
    assert 40 < count < 999


@pytest.mark.parametrize(("content", "words"), [(None, "newer Kotonia"), (b"junk" * 2000, "corrupt")])
def test_a_newer_or_corrupt_database_is_left_alone(home, content, words):
    if content:
        home.database.write_bytes(content)
    else:
        with connect(home.database) as db:
            db.execute("PRAGMA user_version = 999")
    before = home.database.read_bytes()
    with pytest.raises(StoreError, match=words):
        tick(home)
    assert home.database.read_bytes() == before


def test_an_always_push_waits_for_no_model_and_its_card_comes_later(home, deliver):
    home.checklist.write_text("- Always tell me about subject:trip\n- Never tell me about subject:offer\n")

    def gists():
        with connect(home.database) as db:
            assert alerts.count(db) == 1
            return {each.mail.subject.raw: v.card and v.card.gist.raw for each, v in verdicts.judged(db)}

    deliver("School trip")
    assert heartbeat.run(home, LazyModel(no_model)).errors == []
    assert gists() == {"School trip": None}
    assert tick(home).model_tokens == 0
    deliver("Special offer")
    deliver("Picnic photos")
    tick(home)
    assert gists() == {"School trip": "School trip", "Special offer": None, "Picnic photos": "Picnic photos"}


def test_a_mail_that_fails_its_batch_costs_the_others_nothing(home, deliver):
    def choke():
        raise ModelError("It failed.")

    for subject in ("Gas bill", "Poison", "Water bill"):
        deliver(subject)
    assert "could not be judged" in tick(home, Choking(choke)).errors[0]
    assert outcome(home) == {"Gas bill": (True, "model"), "Water bill": (True, "model")}


def test_mail_waits_while_the_weights_are_broken(home, deliver):
    home.weights.write_text("[keywords]\nmatch = 1\naction = 1\nruled_out = -2\nreceipt = -2\nbulk = -2\n")
    deliver("Water bill")
    for _ in range(4):
        assert "weights.toml must hold" in tick(home).errors[0]
    home.weights.unlink()
    tick(home)
    assert outcome(home) == {"Water bill": (True, "model")}


def test_the_last_entries_of_the_feed_are_the_end_of_all_of_it(home, deliver):
    for number in range(6):
        deliver(f"{'Bill' if number % 2 else 'Picnic'} {number}", age=60 * number)
    tick(home)
    with connect(home.database) as db:
        alerts.add(db, "notice", "n", Untrusted("Notice"), Untrusted("Text"))
        for everything, size in ((True, 7), (False, 4)):
            assert len(whole := entries(db, Config(), everything=everything)) == size
            for last in (1, 3, 10**30):
                assert entries(db, Config(), everything=everything, last=last) == whole[-last:]


def test_the_version(kotonia):
    assert kotonia("--version").stdout == f"kotonia {version('kotonia')}\n"
