from datetime import timedelta

from kotonia.daemon.alarm import Alarm
from kotonia.home.config import Config
from kotonia.store import alerts
from kotonia.store.db import connect
from testkit.factories import NOW


def test_a_broken_database_is_told_past_it_once_and_retried_if_the_push_fails(home):
    commands, statuses = [], iter([1, 0, 0])
    alarm = Alarm(home, lambda *arguments: commands.append(arguments) or next(statuses))
    config = Config.model_validate({"notify": {"channels": [{"url_env": "UNUSED"}]}})
    home.database.write_bytes(b"rubbish" * 1000)
    counts = []
    for run in range(6):
        alarm.review(config, "It is corrupt.", NOW + run * timedelta(minutes=30))
        counts.append(len(commands))
    assert counts == [0, 0, 1, 2, 2, 2]
    assert commands[1][0] == "push" and commands[1][1].endswith("It is corrupt.")
    assert home.database.read_bytes() == b"rubbish" * 1000

    home.database.unlink()
    alarm.review(config, None, NOW + timedelta(days=1))
    with connect(home.database) as db:
        assert [alert.title.raw for alert in alerts.since(db)] == ["Working again: runs"]
    assert commands[2] == ("deliver",)
