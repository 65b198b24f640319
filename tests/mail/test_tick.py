"""The mailbox's failures, as the real `kotonia tick` meets them. An exact rule stands in for the model."""

import json
import signal
import subprocess
import sys

import pytest

from testkit.dovecot import PASSWORD
from testkit.factories import eml
from tests.mail.mailboxes import quirky


@pytest.fixture(autouse=True)
def _always(home):
    home.checklist.write_text("- Always tell me about mail from:*@friend.example\n")


def tick(kotonia):
    run = kotonia("tick", "--json")
    report = json.loads(run.stdout)
    return run.returncode, report["new"], " ".join(report["errors"])


def test_a_failing_account_is_named_stops_no_other_and_is_judged_later(db, home, server, kotonia):
    other = server.folder("INBOX", "kim")
    home.config.write_text(f'{server.account_toml()}[[accounts]]\nname = "local"\nmaildir = "{other}"\n')
    server.deliver(eml("waits"))
    server.deliver(eml("does not wait"), user="kim")
    server.stop()
    code, new, errors = tick(kotonia)
    assert (code, new) == (1, 1) and f"personal: cannot connect to 127.0.0.1:{server.port}" in errors

    server.start()
    (server.root / "password").write_text("mistyped")
    code, new, errors = tick(kotonia)
    assert (code, new) == (1, 0) and "refused the login" in errors

    (server.root / "password").write_text(PASSWORD)
    assert tick(kotonia) == (0, 1, "")
    titles = [row[0] for row in db.execute("SELECT title FROM alerts WHERE kind = 'mail' ORDER BY id")]
    assert titles == ["does not wait", "waits"]
    stored = b"".join(file.read_bytes() for file in home.root.rglob("*") if file.is_file())
    assert b"mistyped" not in stored and PASSWORD.encode() not in stored


def test_kill_9_while_listing_or_fetching(db, home, server, kotonia):
    def kill(line):
        if moment in line:
            run.kill()
        return line

    for number in range(80):
        server.deliver(eml(f"mail {number}"))
    with quirky(server) as proxy:
        home.config.write_text(server.account_toml(port=proxy.account.port))
        proxy.command = kill
        for moment in (b"(INTERNALDATE)", b"BODY.PEEK", b",80 (BODY.PEEK"):
            run = subprocess.Popen([sys.executable, "-m", "kotonia", "tick"])
            assert run.wait() == -signal.SIGKILL, moment
        proxy.reset()
        assert tick(kotonia) == (0, 30, "")
    counts = [db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("mail", "verdicts")]
    assert counts == [80, 80]
    assert db.execute("SELECT count(*) FROM alerts WHERE kind = 'mail'").fetchone()[0] == 80
