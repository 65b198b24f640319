from datetime import timedelta

from kotonia.home.config import Config
from kotonia.notify import outages
from kotonia.notify.outbox import deliver
from kotonia.store import alerts, outbox
from kotonia.trust import Untrusted
from testkit.factories import NOW
from testkit.push import recorder


def told(db, runs, config=None):
    """The notices after these runs, half an hour apart, each with the number of the run that made it."""
    for number, problems in enumerate(runs):
        outages.review(db, config or Config(), problems, NOW + timedelta(minutes=30 * number))
    return [((a.created - NOW).seconds // 1800, a.title.raw) for a in alerts.since(db)]


def test_an_outage_is_told_once_after_the_grace_and_so_is_the_recovery(db):
    runs = [{"model": f"error {number}"} for number in range(5)] + [{}, {"model": None}, {"model": None}]
    assert told(db, runs) == [(2, "Not working: model"), (6, "Working again: model")]


def test_a_blip_is_not_told(db):
    assert told(db, [{"model": "broken"}, {"model": None}] * 4) == []


def test_each_bad_edit_is_told_at_once_and_once(db):
    runs = [{"config.toml": error} for error in ("line 1", "line 1", "line 9", None)]
    assert [number for number, _ in told(db, runs)] == [0, 2, 3]


def test_a_removed_account_is_forgotten(db):
    told(db, [{"account old": "down"}, {}])
    assert outbox.outages(db) == {}


def test_a_dead_channel_is_told_through_the_other(db, phone):
    with recorder() as dead:
        dead.status = lambda _: 503
        channels = [{"name": "dead", "url": dead.url}, {"url": phone.url}]
        config = Config.model_validate({"notify": {"channels": channels, "grace_minutes": 0}})
        alerts.add(db, "reminder", "r", Untrusted("Bins"), Untrusted())
        deliver(db, config, NOW)
        outages.review(db, config, {}, NOW)
        deliver(db, config, NOW)
    assert [push["title"] for push in phone.taken] == ["Bins", "Not working: channel dead"]


def test_the_ping_stops_when_no_channel_works(db, phone, caplog):
    with recorder() as monitor:
        config = Config.model_validate({"notify": {"channels": [{"url": phone.url}], "ping_url": monitor.url}})
        outages.ping(db, config)
        monitor.status = lambda _: 404
        outages.ping(db, config)
        monitor.status, phone.status = (lambda _: 200), (lambda _: 503)
        alerts.add(db, "reminder", "r", Untrusted("Bins"), Untrusted())
        deliver(db, config, NOW)
        outages.ping(db, config)
    assert monitor.taken == ["/secret-topic"]
    assert "HTTP 404" in caplog.text and "secret-topic" not in caplog.text
