"""When the next run starts: at the interval, when something falls due, or soon after mail arrives."""

import queue
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

SETTLE = 2.0  # seconds without further news before a run; also how often the waiting daemon looks around
LONGEST_DELAY = 10.0  # steady news puts a run off no longer than this


class RunTimer:
    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[bool] = queue.SimpleQueue()  # unlike an Event, safe in a signal handler
        self._interval = timedelta()
        # By default APScheduler drops a job that is a second late, as every job is after a suspend.
        defaults = {"misfire_grace_time": None, "coalesce": True}
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
        self._scheduler.start()

    def now(self) -> None:
        self._calls.put(True)

    def soon(self) -> None:
        self._calls.put(False)

    def every(self, interval: timedelta) -> None:
        if interval != self._interval:
            self._interval = interval
            seconds = interval.total_seconds()
            self._scheduler.add_job(self.now, "interval", seconds=seconds, id="net", replace_existing=True)

    def also_at(self, moment: datetime) -> None:
        """One extra run, in place of any asked for earlier."""
        self._scheduler.add_job(self.now, "date", run_date=moment, id="extra", replace_existing=True)

    def next_run(self) -> datetime | None:
        return min((job.next_run_time for job in self._scheduler.get_jobs()), default=None)

    def wait(self, meanwhile: Callable[[], None]) -> None:
        """Return when a run should start. Calls made since the last return count, and become one."""
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            meanwhile()
            self._follow_clock()
            try:
                if self._calls.get(timeout=SETTLE):
                    break
                deadline = deadline or time.monotonic() + LONGEST_DELAY
            except queue.Empty:
                if deadline:
                    break
        while not self._calls.empty():
            self._calls.get()

    def close(self) -> None:
        self._scheduler.remove_all_jobs()  # waits for a job that is being started, which a shutdown would break
        self._scheduler.shutdown()

    def _follow_clock(self) -> None:
        """APScheduler sleeps on a clock that stops during a suspend and ignores changes of the time."""
        job = self._scheduler.get_job("net")
        if job.next_run_time > datetime.now(UTC) + self._interval:  # the clock was set back
            job.modify(next_run_time=datetime.now(UTC))
        self._scheduler.wakeup()
