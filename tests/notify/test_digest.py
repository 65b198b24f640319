from datetime import UTC, datetime, time, timedelta

from kotonia.home.config import Config
from kotonia.notify import digest
from kotonia.notify.clock import next_at
from kotonia.store import alerts
from kotonia.store.verdicts import Verdict
from testkit.factories import NOW, make_mail, store_mail

CONFIG = Config(timezone="America/New_York")
EVENING = NOW.replace(hour=23)
DAY = timedelta(days=1)


def quiet(db, score=-1.0, by="model"):
    return store_mail(db, make_mail(f"Score {score}"), Verdict(False, score, by))


def digests(db):
    return [alert for alert in alerts.since(db) if alert.kind == "digest"]


def test_lists_the_ten_nearest_and_counts_the_rest(db):
    ids = [quiet(db, -number / 10) for number in range(14, 0, -1)]
    quiet(db, 0, "exact")
    store_mail(db, make_mail("Alerted"), Verdict(True, 5))
    for now in (NOW, EVENING - timedelta(minutes=1)):
        digest.queue(db, CONFIG, now)
    assert digests(db) == []
    digest.queue(db, CONFIG, EVENING)
    [found] = digests(db)
    lines = found.body.raw.splitlines()
    assert found.title.raw == "Digest: 15 quiet mails"
    assert [int(line.split()[0]) for line in lines[1:11]] == ids[::-1][:10]
    assert lines[11].startswith("and 5 more")


def test_one_a_day_none_when_empty_and_one_after_a_long_sleep(db):
    digest.queue(db, CONFIG, NOW)
    digest.queue(db, CONFIG, EVENING)
    quiet(db)
    digest.queue(db, CONFIG, EVENING + DAY / 2)
    assert digests(db) == []
    for _ in range(2):
        digest.queue(db, CONFIG, NOW + 9 * DAY)
        quiet(db)
    assert len(digests(db)) == 1


def test_a_clock_that_was_years_ahead_does_not_stop_it(db):
    digest.queue(db, CONFIG, NOW + 900 * DAY)
    quiet(db)
    digest.queue(db, CONFIG, NOW)
    digest.queue(db, CONFIG, EVENING)
    assert len(digests(db)) == 1


def test_can_be_switched_off(db):
    quiet(db)
    for now in (NOW, NOW + DAY):
        digest.queue(db, Config.model_validate({"notify": {"digest": False}}), now)
    assert digests(db) == []


def test_a_time_of_day_follows_summer_time():
    before = datetime(2026, 3, 7, 12, tzinfo=UTC)
    assert next_at(time(7), CONFIG, before) == datetime(2026, 3, 8, 11, tzinfo=UTC)
    assert next_at(time(2, 30), CONFIG, before) == datetime(2026, 3, 8, 7, 30, tzinfo=UTC)  # a skipped hour
