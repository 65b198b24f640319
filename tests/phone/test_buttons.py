"""Buttons on a real ntfy, with the real daemon."""

import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from kotonia.agenda import steps
from kotonia.home.config import load_config
from kotonia.notify import digest, outbox
from kotonia.notify.buttons import Button, Signer
from kotonia.ops import doctor
from kotonia.store import agent_log, alerts, approvals, feedback, phone
from kotonia.store.items import Step
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.daemons import REPORT, daemon
from testkit.factories import eml, make_mail, store_mail
from testkit.parts import program, wait_for
from testkit.push import ntfy, press
from tests.items import item_of, items


@pytest.fixture
def app(home, tmp_path):
    with ntfy(tmp_path) as server:
        home.config.write_text(server.toml())
        yield server


def pushed(home, db, app, **verdict):
    mail_id = store_mail(db, make_mail(), Verdict(True, 1.0, **verdict))
    assert outbox.deliver(db, load_config(home), datetime.now(UTC)) == []
    return mail_id, app.messages()[-1]


def logged(db):
    return [(entry.origin, entry.call.raw) for entry in agent_log.latest(db, 100)]


def test_each_button_on_mail_from_dovecot(home, db, app, server, kotonia):
    home.checklist.write_text("- Urgent: Always tell me about mail from:*@school.example")
    home.config.write_text(app.toml() + server.account_toml())
    for label in ("Done", "Snooze", "Noise"):
        server.deliver(eml(label, sender="office@school.example"))
    with daemon(home):
        wait_for(lambda: len(app.messages()) == 3)
        ids = {item.what.raw: item.number for item in items(db).alerted}
        for push in app.messages():
            press(push, push["title"].rpartition(" ")[2])
        wait_for(lambda: len(logged(db)) == 4)
    [snoozed] = items(db).alerted
    assert (snoozed.number, snoozed.snoozed.astimezone().hour) == (ids["Snooze"], 9)
    assert [(each.stored.id, each.wanted) for each in feedback.corrections(db)] == [(ids["Noise"], False)]
    kotonia("done", snoozed.id)
    assert re.findall(r"\((phone: phone|owner)\)", kotonia("log").stdout) == ["phone: phone"] * 4 + ["owner"]


def test_a_near_miss_is_marked_as_wanted_during_a_run(home, db, app):
    config, now = load_config(home), datetime.now(UTC)
    digest.queue(db, config, now - timedelta(days=2))
    ids = [store_mail(db, make_mail(), Verdict(False, -number / 10)) for number in range(1, 6)]
    digest.queue(db, config, now)
    outbox.deliver(db, config, now)
    [push] = app.messages()
    assert [action["label"] for action in push["actions"]] == [f"Wanted: ID {number}" for number in ids[:3]]
    with daemon(home, "exec sleep 100"):
        press(push, f"Wanted: ID {ids[1]}")
        [given] = wait_for(lambda: feedback.corrections(db))
    assert (given.stored.id, given.wanted) == (ids[1], True)


def test_no_forged_altered_expired_or_doubled_press_changes_anything(home, db, app):
    (one, push), (other, _), (last, last_push) = (pushed(home, db, app) for _ in range(3))
    now, key = datetime.now(UTC), phone.signing_key(db)
    request = approvals.add(db, Untrusted("{}"), "a task", "pending", now)
    good = next(action["body"] for action in push["actions"] if action["label"] == "Done")
    bad = [
        Signer(b"another key", "ntfy").token(Button("", "done", other), now),
        Signer(key, "telegram").token(Button("", "done", other), now),
        Signer(key, "ntfy").token(Button("", "done", other), now - timedelta(days=15)),
        Signer(key, "ntfy").token(Button("", "once", request), now),
        Signer(key, "ntfy").token(Button("", "noise", 999), now),
        good.replace(f".{one}.", f".{other}.", 1),
        good.replace("done", "noise"),
        re.sub(r"\.\d{10}\.", ".99999999999.", good),
        f"/done {other}",
        "\u0085\u2028{" * 300,
    ]
    with daemon(home, REPORT):
        press(push, "Done")
        wait_for(lambda: logged(db))
        steps.take(db, item_of(db, one).id, Step("reopened", "owner", now))  # the owner opens it again
        for body in [*bad, good]:
            httpx.post(app.reply_url, content=body, trust_env=False).raise_for_status()
        press(last_push, "Done")
        wait_for(lambda: item_of(db, last).closed == "done")
    assert {item.number for item in items(db).alerted} == {one, other}
    assert len(logged(db)) == 2 and len(approvals.pending(db, now)) == 1


def test_no_press_is_lost_or_repeated_across_a_kill_or_a_restart_of_ntfy(home, db, app):
    pushes = dict(pushed(home, db, app) for _ in range(3))
    first, second, third = pushes
    with daemon(home, REPORT):
        press(pushes[first], "Done")
        wait_for(lambda: item_of(db, first).closed == "done")
    press(pushes[second], "Done")
    with daemon(home, REPORT):
        wait_for(lambda: item_of(db, second).closed == "done")
        app.stop(), app.start()
        press(pushes[third], "Done")
        wait_for(lambda: item_of(db, third).closed == "done")
    assert len(logged(db)) == 3


def test_an_approval_gets_no_button(home, db, app):
    alerts.add(db, "approval", "approval:7", Untrusted("May I?"), Untrusted("fetch"))
    outbox.deliver(db, load_config(home), datetime.now(UTC))
    assert "actions" not in app.messages()[0]


def test_a_reply_topic_that_cannot_be_read_is_an_outage(home, db, app):
    config = app.toml().replace(app.reply_url, "http://127.0.0.1:1/replies")
    home.config.write_text("[notify]\ngrace_minutes = 0\n" + config)
    with daemon(home, REPORT):
        assert wait_for(lambda: alerts.since(db))[0].title.raw == "Not working: replies phone"
        home.config.write_text(app.toml())
        wait_for(lambda: alerts.since(db)[-1].title.raw == "Working again: replies phone")


def test_doctor_posts_as_a_button_does_and_no_button_holds_the_access_token(home, db, tmp_path):
    with ntfy(tmp_path, **{"auth-file": str(tmp_path / "users.db"), "auth-default-access": "deny-all"}) as app:

        def admin(command, *arguments):
            line = [program("ntfy"), command, "--config", app.config, *arguments]
            done = subprocess.run(line, env=os.environ | {"NTFY_PASSWORD": "x"}, capture_output=True, text=True)
            return done.stdout + done.stderr

        def buttons():
            return next(check for check in doctor.examine(home, push=True) if check.check == "buttons phone")

        admin("user", "add", "--role=admin", "sam")
        (home.root / "token").write_text(token := re.search(r"tk_\w+", admin("token", "add", "sam"))[0])
        home.config.write_text(app.toml() + 'token_file = "token"\n')
        assert buttons().status == "failed" and "write-only" in buttons().detail
        admin("access", "everyone", "replies", "write-only")
        app.stop(), app.start()
        assert buttons().status == "ok"
        store_mail(db, make_mail(), Verdict(True, 1.0))
        outbox.deliver(db, load_config(home), datetime.now(UTC))
        push = app.messages(Authorization=f"Bearer {token}")[-1]
    assert push["actions"] and token not in str(push)
