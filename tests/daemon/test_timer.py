import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from apscheduler.executors.base import BaseExecutor

from kotonia.daemon import child, timer


class Waited(Exception):
    pass


def looks_until_a_run(timetable, meanwhile=lambda: None, most=500):
    looks = []

    def look():
        looks.append(meanwhile())
        if len(looks) > most:
            raise Waited

    timetable.wait(look)
    return len(looks)


@pytest.fixture
def timetable(monkeypatch):
    monkeypatch.setattr(timer, "SETTLE", 0.02)
    monkeypatch.setattr(timer, "LONGEST_DELAY", 0.2)
    with closing(timer.RunTimer()) as running:
        running.every(timedelta(minutes=30))
        yield running


def test_many_wake_ups_become_one_run(timetable):
    for _ in range(20):
        timetable.soon()
    looks_until_a_run(timetable)
    with pytest.raises(Waited):
        looks_until_a_run(timetable, most=5)


def test_steady_wake_ups_do_not_put_the_run_off_for_ever(timetable):
    looks_until_a_run(timetable, lambda: time.sleep(0.01) or timetable.soon())


def test_an_extra_run(timetable):
    timetable.also_at(datetime.now(UTC) + timedelta(seconds=0.1))
    looks_until_a_run(timetable)


def test_closing_just_as_an_extra_run_starts(monkeypatch):
    """An exception in the scheduler's thread fails the test."""
    submit = BaseExecutor.submit_job
    monkeypatch.setattr(BaseExecutor, "submit_job", lambda *job: submit(*job) or time.sleep(0.3))
    with closing(timer.RunTimer()) as timetable:
        timetable.every(timedelta(minutes=30))
        timetable.also_at(datetime.now(UTC) + timedelta(seconds=0.1))
        timetable._calls.get(timeout=60)


@pytest.mark.parametrize("hours", [9, -9])
def test_a_suspend_or_a_clock_change_causes_one_run_and_the_schedule_goes_on(timetable, monkeypatch, hours):
    class Jumped(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(hours=hours)

    with pytest.raises(Waited):
        looks_until_a_run(timetable, most=3)
    for module in ("kotonia.daemon.timer", "apscheduler.schedulers.base", "apscheduler.executors.base"):
        monkeypatch.setattr(f"{module}.datetime", Jumped)
    looks_until_a_run(timetable)
    with pytest.raises(Waited):
        looks_until_a_run(timetable, most=5)
    assert timedelta() < timetable.next_run() - Jumped.now(UTC) <= timedelta(minutes=30)


def test_a_slow_run_that_makes_progress_is_left_alone():
    script = "for i in $(seq 12); do echo > /dev/fd/$KOTONIA_PROGRESS_FD; sleep 0.1; done; echo end"
    assert child.run(["sh", "-c", script], 1, lambda: False) == child.Ended(0, "end\n", "")
