import json
from datetime import UTC, datetime

import pytest

from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.ops import sync
from kotonia.ops.sync import parse_since
from kotonia.store import search
from testkit.factories import NOW, eml
from tests.mail.mailboxes import ago, subjects


def test_older_mail_becomes_searchable_and_never_alerts(db, home, server, kotonia):
    home.config.write_text(server.account_toml())
    for subject, folder, days in [
        ("new", "INBOX", 0),
        ("older", "INBOX", 20),
        ("too old", "INBOX", 90),
        ("reply", "Sent", 30),
        ("filed", "Archive", 5),
    ]:
        server.deliver(eml(subject, "About the gutter."), folder, date=ago(days=days))
    for indexed in (4, 0):
        run = kotonia("sync", "--since", "60d", "--folder", "archive", "--json")
        assert (run.returncode, json.loads(run.stdout)) == (0, {"indexed": indexed, "errors": []})
    found = {stored.mail.subject.raw: stored.outgoing for stored in search.find(db, "gutter", 10)}
    assert found == {"new": False, "older": False, "reply": True, "filed": False}
    assert not db.execute("SELECT 1 FROM mail WHERE pending").fetchone()

    account = server.account(folders=["INBOX", "Archive"])
    assert subjects(db, home, account) == ["new"]  # indexing first does not cost new mail its verdict
    server.new_uidvalidity()
    assert subjects(db, home, account) == []


def test_a_failing_account_is_named_and_stops_no_other(home, server, kotonia):
    home.config.write_text('[[accounts]]\nname = "local"\nmaildir = "missing"\n' + server.account_toml())
    server.deliver(eml())
    run = kotonia("sync", "--since", "1y")
    assert run.returncode == 1 and "Messages indexed: 1" in run.stdout and "Account local" in run.stderr


@pytest.mark.parametrize(
    ("text", "day"), [("2026-01-31", (1, 31, 0)), ("２０２６/1/5", (1, 5, 0)), ("2 weeks", (11, 17, 9))]
)
def test_since(text, day):
    assert parse_since(text, NOW) == datetime(2026, *day, tzinfo=UTC)


@pytest.mark.parametrize("text", ["", "soon", "2026-02-30", "2027-01-01", "1/2/26", "9" * 30 + "y"])
def test_a_bad_since_is_refused(text):
    with pytest.raises(ConfigError, match="2026-01-31"):
        parse_since(text, NOW)


@pytest.mark.parametrize(("window", "days", "told"), [(3, 90, True), (3, 25, False), (2, 90, False)])
def test_a_server_that_shows_only_its_newest_mail_is_told(db, home, server, monkeypatch, window, days, told):
    monkeypatch.setattr(sync, "WINDOW", window)
    for age in (10, 20, 30):
        server.deliver(eml(), date=ago(days=age))
    job = sync.Sync(db, home, Config(), ago(days=days), lambda *_: None, ago())
    job.index(server.account(), [])
    assert ["may hide older ones" in error for error in job.errors] == [True] * told
