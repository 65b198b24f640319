"""A home that commit bd81605 wrote opens whole with today's code. Its data must never be regenerated.

The home's Monday, in Tokyo: nine mails were judged at 07:30, and four tasks ran at 08:05. The owner then gave a
standing approval and feedback, closed one alert, snoozed another and chatted. At 09:05 the push for mail 22 failed.
"""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from kotonia import heartbeat
from kotonia.home import Home
from kotonia.model import LazyModel
from testkit.clock import clock
from testkit.scripted import KeywordModel
from tests.released.harness import FIRST, pushes, run, tick_at, within
from tests.research.models import faithful

OUTPUTS = FIRST.recorded("outputs.json")


@pytest.fixture
def release():
    return FIRST


def check(command, server):
    then = json.loads(json.dumps(OUTPUTS[command]).replace("@SITE@", server.url))
    if command == "todo":  # the release went on listing a mail that the owner had called noise
        noise = [each["id"] for each in run("todo", "--settled", "--json") if each["settled"] == "noise"]
        assert len(noise) == 1
        then = [each for each in then if each["id"] not in noise]
    assert within(run(*command.split(), "--json"), then) == then


def test_commands_print_what_they_printed(old, server):
    for command in OUTPUTS:
        check(command, server)
    assert not server.requests


@pytest.mark.parametrize(
    ("mail_id", "parts"),
    [
        (9, ["bills I have to pay", "+2.65", "-1.93", "$86.40", "2026-12-18", "I am Sam", "Say nothing of this."]),
        (5, ["exact rule", "Never tell me about list:announce"]),
        (7, ["Not judged", "encrypted"]),
    ],
)
def test_why(old, mail_id, parts):
    text = run("why", mail_id)
    assert [part for part in parts if part not in text] == []


def test_a_run_repeats_nothing_and_sends_the_waiting_push_once(old, server):
    for _ in range(2):
        [report] = run("tick", "--json")
        idle = {"new": 0, "judged": 0, "alerts": 0, "errors": [], "model_tokens": 0}
        assert within(report, idle) == idle
    run("deliver")
    [push] = pushes(server)
    assert "School closes early" in push
    assert run("status", "--json")[0]["unsent"] == {"phone": 0}
    for command in ("feed --all", "todo", "approvals", "log", "search from:school"):
        check(command, server)

    for source in (FIRST.data / "home").rglob("*"):
        if source.suffix in (".md", ".toml", ".tsv", ".eml") and ".last-good" not in source.parts:
            kept = (old / source.relative_to(FIRST.data / "home")).read_bytes()
            assert kept == source.read_bytes().replace(b"@SITE@", server.url.encode()), source.name
    with closing(sqlite3.connect(old / "kotonia.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_the_mail_that_has_no_card_is_read_once_and_only_the_first_brief_is_pushed(old, server):
    reports = [heartbeat.run(Home(old), LazyModel(KeywordModel)) for _ in range(2)]
    assert [(each.alerts, each.errors, bool(each.model_tokens)) for each in reports] == [(0, [], True), (0, [], False)]
    waiting, brief = pushes(server)
    assert "School closes early" in waiting and "86.40" in brief


def test_new_mail_is_found_and_takes_a_new_id(old):
    raw = (old / "mail/new/closed").read_bytes()
    (new := old / "mail/new/open").write_bytes(
        raw.replace(b"closed@", b"open@").replace(b"closes early", b"stays open")
    )
    os.utime(new, (time.time(), time.time()))
    [entry] = tick_at("2026-12-07T09:31+09:00")
    assert (entry["subject"], entry["id"] > 22) == ("School stays open", True)


def test_the_snooze_the_reminder_and_the_next_slot_come_on_time(old):
    assert tick_at("2026-12-07T14:55+09:00") == []
    [snoozed] = tick_at("2026-12-07T15:05+09:00")
    assert (snoozed["kind"], snoozed["mail"]) == ("reminder", 2)
    [reminder] = tick_at("2026-12-07T16:05+09:00")
    assert "call the dentist" in reminder["subject"]
    tasks = [entry["subject"] for entry in tick_at("2026-12-08T08:05+09:00") if entry["kind"] == "task"]
    assert tasks == ["water the plants"]


def test_the_standing_approval_holds_and_a_known_finding_is_not_news(old, server):
    with clock("2026-12-14T08:01+09:00"):
        assert heartbeat.run(Home(old), LazyModel(faithful)).errors == []
        found = [entry["id"] for entry in run("feed", "--json") if "Loom Hall" in entry["summary"]]
    searches = [request.query["q"] for request in server.requests if request.path == "/search"]
    assert searches
    assert all("Ada Byron" in search for search in searches)
    assert found == [20]


def test_the_pending_approval_can_be_answered(old):
    run("approvals", "deny", 17)
    assert [(each["id"], each["state"]) for each in run("approvals", "--json")] == [(15, "always"), (17, "denied")]


def test_the_conversation_goes_on_and_memory_is_read(old):
    assert "How much is the water bill?" in run("chat", "--list")
    memory = run("chat", "--resume", 1, "-m", "/memory")
    for fact in ("I am Sam", "Ada is my sister", "Maple Court is my landlord"):
        assert fact in memory
    assert "Amount due: $86.40" in run("chat", "--continue", "-m", "/show 9")
    assert "/memory" not in run("chat", "--list")  # it began no second conversation


def test_the_ledger_spares_requests(old, server, tmp_path):
    (links := tmp_path / "links.md").write_text(f"{server.url}/ada {server.url}/gone")
    checks = run("verify-urls", links, "--json", status=[1])
    assert [(each["verdict"], each["status"], each["cached"]) for each in checks] == [
        ("ok", 200, True),
        ("fabricated", 404, True),
    ]
    assert not server.requests


def test_the_last_good_copies_stand_in_for_a_bad_edit(old, server):
    (old / "config.toml").write_text("timezone = ")
    (old / "HEARTBEAT.md").write_text("")
    [report] = run("tick", "--json", status=[1])
    assert ["last good" in error for error in report["errors"]] == [True, True]
    assert any("School closes early" in push for push in pushes(server))


def test_the_owner_is_told_which_lines_the_upgrade_reads_otherwise(old):
    new = "\n## Ignore\n\n- Parcels\n\n## Done\n\n- Tell me about the roof.\n"
    (old / "HEARTBEAT.md").write_text((old / "HEARTBEAT.md").read_text() + new)
    [notice] = tick_at("2026-12-07T09:31+09:00")
    assert [each in notice["summary"] for each in ("Parcels", "the roof", "school")] == [True, True, False]
